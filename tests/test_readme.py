"""Runs the examples as they are written, but for the service's port."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.planted import planted_texts
from tests.support.programs import need

ROOT = Path(__file__).parents[1]
TOPICS = [
    ["car", "truck", "bus", "van", "road", "engine"],
    ["environment", "climate", "forest", "river", "ocean", "nature"],
    ["france", "paris", "italy", "rome", "spain", "madrid"],
]


def blocks(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)
    assert found
    return found


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "corpus.txt").write_text("\n".join(planted_texts(TOPICS, documents=240)))


def test_the_readmes_shell_examples(start_server):
    need("curl")
    _make, serve, *examples = blocks("README.md", "sh")
    assert serve.splitlines()[-1].startswith("nearword serve")
    server = start_server()
    script = "".join(examples).replace("127.0.0.1:8000", f"127.0.0.1:{server.port}")
    environment = os.environ | {
        "NEARWORD_URL": str(server.base_url),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "no_proxy": "127.0.0.1",
    }
    failing_curl = 'curl() { command curl --fail-with-body --silent "$@"; }\n'
    ran = subprocess.run(
        ["bash", "-ec", failing_curl + script], env=environment, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert '"word":"truck"' in ran.stdout and "\ntruck\t" in ran.stdout


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_examples(page, server, monkeypatch):
    monkeypatch.setenv("NEARWORD_DATA_DIR", str(server.data_dir))
    names = {}
    exec("".join(blocks(page, "python")), names)
    assert names["model"].similar("car")[0].word in TOPICS[0]
