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
# Defines the function as its module does, and never calls it.
LOADING_AHEAD = """
from nearword.jit import load_cached
path, __name__ = "nearword/caller.py", "nearword.caller"
exec(compile(open(path).read().partition("print")[0], path, "exec"))
load_cached()
print(len(call.signatures))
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
    ahead = CALLER.replace("print(call(),", "load_cached(); print(len(call.signatures), call(),")
    (package / "caller.py").write_text(ahead.replace("import compiled", "import compiled, load_cached"))
    assert [run(package, value)[:2] for value in (1, 1, 2)] == [["0", "1"], ["1", "1"], ["0", "2"]]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_loading_ahead_passes_over_a_damaged_file(package, suffix):
    run(package, 1)
    command = [sys.executable, "-B", "-c", LOADING_AHEAD]
    assert subprocess.check_output(command, cwd=package.parent, env={}, text=True) == "1\n"
    next(package.rglob(f"*.{suffix}")).write_bytes(b"")
    assert subprocess.check_output(command, cwd=package.parent, env={}, text=True) == "0\n"
