"""Outside programs that some tests drive."""

import os
import shutil

import pytest


def need(program):
    """The program's path. Without it the test is skipped, except in CI, which installs everything."""
    if path := shutil.which(program):
        return path
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
