import gettext
import io
import re

from django.contrib.admin.utils import label_for_field
from django.test import Client
from django.utils import translation

from tenants.admin.site import site
from tests import catalogue
from tests.support import Api

ADVICE = "Run `python -m tests.catalogue`, translate what it lists, and run it again."
MESSAGES = [message for message in catalogue.read() if message.id]


def test_the_catalogue_holds_exactly_the_strings_in_use():
    in_use = {(message.id, message.context) for message in catalogue.wanted() if message.id}
    assert {(message.id, message.context) for message in MESSAGES} == in_use, ADVICE


def test_every_string_is_translated_and_keeps_its_placeholders():
    def placeholders(text):
        return set(re.findall(r"%\(\w+\)[.\d]*[sdf]|%[sd%]|\{\w*\}", text if isinstance(text, str) else text[-1]))

    assert [message.id for message in MESSAGES if not catalogue.is_translated(message)] == [], ADVICE
    assert [message.id for message in MESSAGES if placeholders(message.id) != placeholders(message.string)] == []


def test_the_compiled_catalogue_is_up_to_date():
    def texts(compiled):
        return gettext.GNUTranslations(io.BytesIO(compiled))._catalog | {"": "the header names Babel's version"}

    assert texts(catalogue.MO.read_bytes()) == texts(catalogue.compiled(catalogue.read())), ADVICE


def test_the_admin_follows_the_browsers_language_and_the_api_stays_english(tenant):
    chinese = {"Accept-Language": "zh-CN"}
    assert "欢迎回到" in Client().get("/admin/login/", headers=chinese).text
    assert "required" in Api.root_of(tenant).request("POST", "search/", {}, chinese).text


def test_no_column_is_headed_by_an_unmarked_name():
    with translation.override("zh-hans"):
        headings = [
            str(label_for_field(column, model, page))
            for model, page in site._registry.items()
            for column in page.list_display
        ]
    assert [heading for heading in headings if heading.isascii()] == []
