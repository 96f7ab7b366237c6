"""The README's and the Python page's examples."""

import pytest

from tests.support.manual import code_blocks, defined_by, run_shell
from tests.support.planted import planted_texts
from tests.support.programs import need

TOPICS = [
    ["car", "truck", "bus", "van", "road", "engine"],
    ["environment", "climate", "forest", "river", "ocean", "nature"],
    ["france", "paris", "italy", "rome", "spain", "madrid"],
]


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "corpus.txt").write_text("\n".join(planted_texts(TOPICS, documents=240)))


def test_the_readmes_shell_examples(start_server):
    need("curl")
    _make, serve, *examples = code_blocks("README.md", "sh")
    assert serve.splitlines()[-1].startswith("nearword serve")
    printed = run_shell("".join(examples), start_server())
    assert '"word":"truck"' in printed and "\ntruck\t" in printed


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_examples(page, server, monkeypatch):
    monkeypatch.setenv("NEARWORD_DATA_DIR", str(server.data_dir))
    assert defined_by(page)["model"].similar("car")[0].word in TOPICS[0]
