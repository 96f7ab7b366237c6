"""A real, small OpenSearch on loopback."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import httpx

from tests.support.server import free_port, wait_for

JVM_OPTIONS = """-Xms512m
-Xmx512m
-XX:+UseSerialGC
-XX:TieredStopAtLevel=1
-Djava.io.tmpdir=${OPENSEARCH_TMPDIR}
-javaagent:agent/opensearch-agent.jar
"""


@contextmanager
def opensearch(program):
    """Yields a client, which raises for a status that is no success."""
    home, port = Path(program).resolve().parents[1], free_port()
    (home / "plugins").mkdir(exist_ok=True)  # conda-forge leaves it out
    user = "nobody" if os.geteuid() == 0 else None  # OpenSearch will not run as root
    with tempfile.TemporaryDirectory() as folder:
        config, log = shutil.copytree(home / "config", Path(folder, "config")), Path(folder, "output")
        (config / "jvm.options").write_text(JVM_OPTIONS)
        (config / "opensearch.yml").write_text(
            f"{{network.host: 127.0.0.1, http.port: {port}, transport.port: {free_port()}, "
            f"discovery.type: single-node, path.data: {folder}/data, path.logs: {folder}/logs, "
            "cluster.routing.allocation.disk.threshold_enabled: false}"
        )
        environment = os.environ | {"OPENSEARCH_PATH_CONF": str(config), "OPENSEARCH_TMPDIR": folder}
        if (java := home.parents[1] / "lib/jvm").exists():  # where conda-forge puts it
            environment["OPENSEARCH_JAVA_HOME"] = str(java)
        for path in (folder, config) if user else ():
            shutil.chown(path, user)
        with log.open("w") as output:
            process = subprocess.Popen(
                [home / "bin/opensearch"],
                env=environment,
                cwd=folder,
                user=user,
                stdout=output,
                stderr=output,
            )
        try:
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=300, trust_env=False) as client:
                wait_for(lambda: _is_up(client, process, log), 300)
                client.event_hooks["response"] = [_check]
                yield client
        finally:
            process.kill()
            process.wait()


def _is_up(client, process, log):
    assert process.poll() is None, log.read_text()
    try:
        return client.get("/_cluster/health").is_success
    except httpx.TransportError:
        return False


def _check(response):
    assert response.is_success, response.read().decode()
