"""Outside programs that some tests drive."""

import os
import shutil
import subprocess
import sys

import pytest


def need(program):
    """The program's path. Without it the test is skipped, except in CI, which installs everything."""
    if path := shutil.which(program):
        return path
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


def python(*arguments, interpret):
    environment = os.environ | {"TRITON_INTERPRET": str(int(interpret))}
    result = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
