import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import nearword
from tests.support.programs import need

CALLER = """
from nearword.callee import value
from nearword.jit import compiled

@compiled()
def call():
    return value()

print(call(), sum(call.stats.cache_hits.values()))
"""
LOADING_AHEAD = f"""
import os
from nearword.jit import load_cached
{CALLER.partition("print")[0]}
load_cached()
print(len(call.signatures), call() if "CALL" in os.environ else "")
"""


@pytest.fixture
def package(tmp_path):
    (package := tmp_path / "nearword").mkdir()
    shutil.copy(Path(nearword.__file__).with_name("jit.py"), package)
    (package / "__init__.py").touch()
    (package / "caller.py").write_text(CALLER)
    return package


def run(package, value, *wrapper, **variables):
    (package / "callee.py").write_text(f"import numba\n@numba.njit\ndef value(): return {value}")
    command = [*wrapper, sys.executable, "-B", "-c", "import nearword.caller"]
    return subprocess.check_output(command, cwd=package.parent, env=variables, text=True).split()


def test_compiled_code_is_kept_until_a_function_that_it_calls_is_edited(package):
    assert [run(package, value) for value in (1, 1, 2)] == [["1", "0"], ["1", "1"], ["2", "0"]]


def test_a_read_only_package_and_home_use_what_was_built_and_keep_the_rest_in_a_private_folder(
    package, tmp_path
):
    run(package, 1)
    mount = 'mount --bind -o ro nearword nearword && exec "$@"'
    read_only = need("unshare"), "--map-root-user", "--mount", "sh", "-c", mount, "-"
    results = [run(package, value, *read_only, HOME=os.devnull, TMPDIR=tmp_path) for value in (1, 2, 2)]
    assert results == [["1", "1"], ["2", "0"], ["2", "1"]]
    (tmp_path / "nearword-0").chmod(0o777)
    assert run(package, 2, *read_only, HOME=os.devnull, TMPDIR=tmp_path) == ["2", "0"]


def test_what_is_on_disk_can_be_loaded_ahead_and_nothing_is_compiled_for_it(package):
    (package / "caller.py").write_text(LOADING_AHEAD)
    assert [run(package, value, CALL="1") for value in (1, 1, 2)] == [["0", "1"], ["1", "1"], ["0", "2"]]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_loading_ahead_passes_over_a_damaged_file(package, suffix):
    (package / "caller.py").write_text(LOADING_AHEAD)
    run(package, 1, CALL="1")
    assert run(package, 1) == ["1"]
    next(package.rglob(f"*.{suffix}")).write_bytes(b"")
    assert run(package, 1) == ["0"]
