"""Schemathesis sends every operation valid and invalid requests, against PostgreSQL and S3."""

import json
import subprocess
import sys

CONFIG = """
[parameters]
"path.name" = "default"

[[operations]]
include-method = "DELETE"
parameters = { "path.name" = "absent" }
"""


def without_wait(node):
    """No worker runs the jobs that are made up here, so a request must not wait for one."""
    if isinstance(node, dict):
        return {name: without_wait(value) for name, value in node.items() if name != "wait"}
    if isinstance(node, list):
        return [
            without_wait(item) for item in node if not (isinstance(item, dict) and item.get("name") == "wait")
        ]
    return node


def test_no_request_gets_a_server_error(cluster, tmp_path):
    worker, api = cluster.worker(), cluster.replica()
    api.train()
    worker.stop()
    (tmp_path / "schemathesis.toml").write_text(CONFIG)
    (tmp_path / "openapi.json").write_text(json.dumps(without_wait(api.json("/openapi.json"))))
    command = [sys.executable, "-m", "schemathesis.cli", "run", "openapi.json", f"--url={api.base_url}"]
    command += ["--checks=not_a_server_error", "--phases=examples,fuzzing", "--max-examples=15", "--seed=1"]
    command += ["--suppress-health-check=all", "--request-timeout=120"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-5000:] + result.stderr
    assert 'route="/models/{name}/live"' in api.get("/metrics").text
