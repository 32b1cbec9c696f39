"""Keeps the Chinese catalogue in step with the source, without gettext.

`python -m tests.catalogue` adds new strings to the .po, drops unused ones, compiles the .mo and lists what is left.
"""

import io
import tomllib
from importlib.util import find_spec
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po
from django.utils.translation.template import templatize

ROOT = Path(__file__).parent.parent
PO = ROOT / "memplatform/locale/zh_Hans/LC_MESSAGES/django.po"
MO = PO.with_suffix(".mo")
WHEEL = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
SOURCES = (*WHEEL["packages"], "templates")
UNUSED = {"contrib", "unfold_crispy"}  # parts of the theme
KEYWORDS = DEFAULT_KEYWORDS | {
    "gettext_noop": None,
    **{f"{name}_lazy": DEFAULT_KEYWORDS[name] for name in ("gettext", "ngettext", "pgettext", "npgettext")},
}


def strings_in(*directories):
    """The id and context of each marked string. A plural's id is a pair."""
    paths = (path for each in directories for path in each.rglob("*") if not UNUSED & {*path.relative_to(each).parts})
    for path in sorted(path for path in paths if path.suffix in {".py", ".html"}):
        code = path.read_text(encoding="utf-8")
        if path.suffix == ".html":
            code = "\n".join(line.strip() for line in templatize(code).splitlines())
        elif "gettext" not in code:
            continue
        for _, id, _, context in extract("python", io.BytesIO(code.encode()), KEYWORDS):
            yield id, context


def theme_strings():
    """The theme brings no translations. These are its strings that Django's catalogues lack too."""
    django, theme = (Path(find_spec(name).origin).parent for name in ("django", "unfold"))
    stock = [read(django / app / "locale/zh_Hans/LC_MESSAGES/django.po") for app in ("conf", "contrib/admin")]
    stock.append(read(django / "contrib/auth/locale/zh_Hans/LC_MESSAGES/django.po"))
    for id, context in strings_in(theme):
        if not any((message := each.get(id, context)) and is_translated(message) for each in stock):
            yield id, context


def is_translated(message):
    return not message.fuzzy and all(message.string if message.pluralizable else [message.string])


def read(path=PO):
    with path.open("rb") as file:
        return read_po(file)


def wanted():
    template = Catalog()
    for id, context in (*strings_in(*(ROOT / name for name in SOURCES)), *theme_strings()):
        template.add(id, context=context)
    return template


def compiled(catalogue):
    output = io.BytesIO()
    write_mo(output, catalogue)
    return output.getvalue()


def refresh():
    catalogue = read()
    catalogue.update(wanted(), no_fuzzy_matching=True, update_creation_date=False)
    with PO.open("wb") as file:
        write_po(file, catalogue, width=120, sort_output=True, ignore_obsolete=True)
    MO.write_bytes(compiled(read()))
    for message in catalogue:
        if message.id and not is_translated(message):
            print(f"To translate: {message.id!r}")


if __name__ == "__main__":
    refresh()
