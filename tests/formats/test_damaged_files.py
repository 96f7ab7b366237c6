import os
import subprocess
import sys


def test_cut_and_mutated_files_raise_only_format_errors(tmp_path, pytestconfig):
    """In a process and a cache of its own, since Numba reuses code that was compiled without checks."""
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "tests.formats.fuzz_model_files", "1000"]
    subprocess.run(command, check=True, env=environment, cwd=pytestconfig.rootpath)
