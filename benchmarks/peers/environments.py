"""The peers' own Python environments, which are made once from pinned requirements and kept in the cache."""

import asyncio
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
from rattler import Gateway
from rattler.package_streaming import extract

from memplatform import environment

REQUIREMENTS = Path(__file__).with_name("requirements")
ENVIRONMENT_OF = {"mem0": "libraries", "langgraph": "libraries", "hindsight": "hindsight"}
# mem0's hybrid search needs this model, which is not on PyPI.
SPACY_MODEL = "spacy-model-en_core_web_sm ==3.8.0"


def python_for(peer: str) -> Path:
    name = ENVIRONMENT_OF[peer]
    home, pins = environment.cache_dir() / "peers" / name, REQUIREMENTS / f"{name}.txt"
    python, receipt = home / "bin" / "python", home / "installed.txt"
    if receipt.exists() and receipt.read_text() == pins.read_text():
        return python
    if not shutil.which("uv"):
        raise SystemExit("The peers are installed with uv, which is not on the PATH.")
    print(f"Installing {pins.name} into {home} (once)", file=sys.stderr, flush=True)
    uv = ["uv", "--quiet", "--no-config"]
    subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, home], check=True)
    subprocess.run([*uv, "pip", "install", "--no-deps", "--python", python, "--requirement", pins], check=True)
    if name == ENVIRONMENT_OF["mem0"]:
        _install_spacy_model(Path(sysconfig.get_path("purelib", "venv", {"base": str(home)})))
    shutil.copyfile(pins, receipt)
    return python


def _install_spacy_model(site_packages: Path) -> None:
    channel = environment.text("MEMPLATFORM_CONDA_CHANNEL", "conda-forge")
    with TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        query = Gateway(cache_dir=scratch / "index").query([channel], ["noarch"], [SPACY_MODEL], recursive=False)
        record = asyncio.run(query)[0][0]
        archive = scratch / record.file_name
        archive.write_bytes(httpx.get(record.url, follow_redirects=True, timeout=120).raise_for_status().content)
        extract(archive, scratch / "package")
        shutil.copytree(scratch / "package" / "site-packages", site_packages, dirs_exist_ok=True)
