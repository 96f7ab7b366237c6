"""Builds the API's and the CPU worker's images and runs them as Compose would. `make images` runs this.

It uses Buildah, as root, and so needs no container engine. The containers share the machine's network.
"""

import json
import os
import signal
import subprocess
from contextlib import ExitStack
from uuid import uuid4

import httpx
import psutil
import pytest

from tests.production.test_deployment import ROOT, compose_services, run
from tests.support.cluster import Postgres, Redis, answers
from tests.support.planted import CLUSTERS, TEXTS
from tests.support.programs import need
from tests.support.real_text import articles
from tests.support.server import free_port, wait_for

USER = 10001
SECRETS = {name: uuid4().hex for name in ("POSTGRES_PASSWORD", "REDIS_PASSWORD", "NEARWORD_WRITE_KEYS")}


@pytest.fixture
def stack(monkeypatch):
    monkeypatch.setenv("BUILDAH_ISOLATION", "chroot")
    with ExitStack() as stack:
        yield stack


def build(stack, service):
    how, image = service["build"], f"nearword-trial-{uuid4().hex}"
    base = {"BASE": os.environ["BASE"]} if os.environ.get("BASE") else {}
    arguments = [f"--build-arg={name}={value}" for name, value in (how.get("args", {}) | base).items()]
    run(
        need("buildah"),
        "build",
        "--format=docker",
        "-f",
        how["dockerfile"],
        "-t",
        image,
        *arguments,
        cwd=ROOT,
    )
    stack.callback(run, "buildah", "rmi", image)
    return image


class Container:
    def __init__(self, stack, service, addresses, data, tmp):
        image = build(stack, service)
        self.config = json.loads(run("buildah", "inspect", "--type=image", image))["Docker"]["config"]
        name = run("buildah", "from", image).strip()
        stack.callback(run, "buildah", "rm", name)
        self.run = ["buildah", "run", "--cap-drop=all", f"--volume={data}:/data", f"--volume={tmp}:/tmp"]
        for variable, value in service["environment"].items():
            for host, port in addresses.items():
                value = value.replace(f"@{host}/", f"@127.0.0.1:{port}/")
            self.run.append(f"--env={variable}={value}")
        self.run += [name, "--"]
        command = [*self.config["Entrypoint"], *(service["command"] or self.config["Cmd"])]
        self.process = subprocess.Popen([*self.run, *command])
        stack.callback(self.stop)

    def program(self):
        descendants = psutil.Process(self.process.pid).children(recursive=True)
        return next((process for process in descendants if process.name() == "nearword"), None)

    def stop(self):
        if self.process.poll() is None:
            wait_for(self.program).send_signal(signal.SIGTERM)
            self.process.wait(60)


def servers(stack):
    """They ask for Compose's passwords."""
    postgres, redis = stack.enter_context(Postgres()), stack.enter_context(Redis())
    postgres.execute("CREATE DATABASE nearword")
    postgres.execute(f"ALTER ROLE nearword PASSWORD '{SECRETS['POSTGRES_PASSWORD']}'")
    (postgres.folder / "data/pg_hba.conf").write_text("host all all 127.0.0.1/32 scram-sha-256\n")
    postgres.process.send_signal(signal.SIGHUP)
    redis.client.config_set("requirepass", SECRETS["REDIS_PASSWORD"])
    return {"postgres": postgres.port, "redis": redis.port}


@pytest.mark.timeout(3600)
def test_the_images_train_and_serve_as_their_own_user_and_compile_nothing(stack, tmp_path):
    services, addresses, port = compose_services(SECRETS), servers(stack), free_port()
    services["api"]["environment"] |= {"NEARWORD_HOST": "127.0.0.1", "NEARWORD_PORT": str(port)}
    data, tmp = tmp_path / "data", tmp_path / "tmp"
    for volume in (data, tmp):
        volume.mkdir()
        os.chown(volume, USER, USER)
    containers = [Container(stack, services[name], addresses, data, tmp) for name in ("api", "worker")]
    api = stack.enter_context(httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=600, trust_env=False))

    def is_ready():
        assert [container.process.poll() for container in containers] == [None, None]
        return answers(lambda: api.get("/ready").is_success, httpx.TransportError)

    wait_for(is_ready)
    run(*containers[0].run, "sh", "-c", containers[0].config["Healthcheck"]["Test"][1])
    assert api.get("/models").status_code == 401
    api.headers["authorization"] = f"Bearer {SECRETS['NEARWORD_WRITE_KEYS']}"
    word = CLUSTERS[0][0]
    for texts in (TEXTS, [*TEXTS, *articles()]):
        api.post("/train", json={"texts": texts, "wait": 500, "promote": "always"}).raise_for_status()
        assert api.get("/similar", params={"word": word}).json()["results"][0]["word"] in CLUSTERS[0]
        api.get("/expand", params={"q": f"{word}q functoin"}).raise_for_status()
        api.post("/v1/embeddings", json={"model": "default@live", "input": word}).raise_for_status()
    assert [container.program().uids().real for container in containers] == [USER, USER]
    assert [path.name for path in tmp.rglob("*.nbi")] == []
    api.post("/train", json={"texts": TEXTS, "wait": 500, "dim": 12}).raise_for_status()
    assert any(tmp.rglob("*.nbi"))  # another dim needs another kernel
