"""Runs the manual's examples as they are written, but for the service's port."""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
FAILING_CURL = 'curl() { command curl --fail-with-body --silent "$@"; }\n'


def code_blocks(page, language):
    found = re.findall(
        rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.DOTALL | re.MULTILINE
    )
    assert found
    return found


def defined_by(page):
    exec("".join(code_blocks(page, "python")), names := {})
    return names


def run_shell(script, server):
    environment = os.environ | {
        "NEARWORD_URL": str(server.base_url),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "no_proxy": "127.0.0.1",
    }
    script = FAILING_CURL + script.replace("127.0.0.1:8000", f"127.0.0.1:{server.port}")
    ran = subprocess.run(["bash", "-ec", script], env=environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout
