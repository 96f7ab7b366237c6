import shutil
import subprocess
import sys
from pathlib import Path

import nearword

CALLER = """
from nearword.callee import value
from nearword.jit import compiled

@compiled()
def call():
    return value()

print(call(), sum(call.stats.cache_hits.values()))
"""


def test_compiled_code_is_kept_until_a_function_that_it_calls_is_edited(tmp_path):
    (package := tmp_path / "nearword").mkdir()
    shutil.copy(Path(nearword.__file__).with_name("jit.py"), package)
    (package / "__init__.py").touch()
    (package / "caller.py").write_text(CALLER)

    def run(value):
        (package / "callee.py").write_text(f"import numba\n@numba.njit\ndef value(): return {value}")
        command = [sys.executable, "-B", "-c", "import nearword.caller"]
        return subprocess.check_output(command, cwd=tmp_path, text=True).split()

    assert [run(1), run(1), run(2)] == [["1", "0"], ["1", "1"], ["2", "0"]]
