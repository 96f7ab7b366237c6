import sys
from typing import NamedTuple

import pytest

from nearword_app.cli import main
from tests.support.planted import TEXTS


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def nearword(server, monkeypatch, capsys):
    """Runs a command in this process, against the shared server. A traceback fails the test."""
    monkeypatch.setenv("NEARWORD_URL", str(server.base_url))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["nearword", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return Ran(ended.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def corpus(tmp_path):
    (path := tmp_path / 'the "corpus" №1.txt').write_text("\n".join(TEXTS))
    return path
