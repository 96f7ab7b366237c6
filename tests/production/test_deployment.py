"""The Compose file, the manifests and the images' own commands, short of a container engine."""

import json
import os
import re
import shutil
import subprocess
import venv
from pathlib import Path
from uuid import uuid4

import httpx
import pytest

from tests.support.cluster import Daemon, answers
from tests.support.planted import CLUSTERS, TEXTS
from tests.support.programs import need
from tests.support.server import QUICK, environment, free_port, wait_for

ROOT = Path(__file__).parents[2]
SECRETS = {"POSTGRES_PASSWORD": "a", "REDIS_PASSWORD": "b", "NEARWORD_WRITE_KEYS": "c"}


def run(*command, **how):
    result = subprocess.run(command, capture_output=True, text=True, **how)
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-2000:]
    return result.stdout


def compose_config():
    return [need("docker-compose"), "--env-file", os.devnull, "--profile", "gpu", "config", "--format=json"]


def compose_services(secrets):
    return json.loads(run(*compose_config(), cwd=ROOT, env=secrets))["services"]


def test_compose():
    services = compose_services(SECRETS)
    assert set(services) == {"api", "worker", "gpu-worker", "postgres", "redis"}
    published = [(name, port["host_ip"]) for name, one in services.items() for port in one.get("ports", ())]
    assert published == [("api", "127.0.0.1")]
    for secret in SECRETS:
        refusal = subprocess.run(
            compose_config(), cwd=ROOT, env=SECRETS | {secret: ""}, capture_output=True, text=True
        )
        assert refusal.returncode
        assert secret in refusal.stderr


def test_compose_passes_on_settings_and_keeps_keys_from_workers(tmp_path):
    shutil.copy(ROOT / "docker-compose.yml", tmp_path)
    keys = {f"NEARWORD_{name}": "a-key" for name in ("WRITE_KEYS", "READ_KEYS", "API_KEY")}
    given = SECRETS | keys | {"NEARWORD_LIMITS__K": "7", "NEARWORD_PORT": "9", "NEARWORD_DATA_DIR": "here"}
    (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in given.items()))
    services = json.loads(run(*compose_config(), cwd=tmp_path, env=given))["services"]
    for name in ("api", "worker", "gpu-worker"):
        variables = services[name]["environment"]
        assert (variables["NEARWORD_LIMITS__K"], variables["NEARWORD_DATA_DIR"]) == ("7", "/data")
        assert ("a-key" in variables.values()) == (name == "api")
    assert services["api"]["environment"]["NEARWORD_PORT"] == "8000"


class Etcd(Daemon):
    def command(self):
        self.url, peer = f"http://127.0.0.1:{self.port}", f"http://127.0.0.1:{free_port()}"
        return [
            *(need("etcd"), "--unsafe-no-fsync", f"--initial-cluster=default={peer}"),
            *(f"--listen-client-urls={self.url}", f"--advertise-client-urls={self.url}"),
            *(f"--listen-peer-urls={peer}", f"--initial-advertise-peer-urls={peer}"),
        ]

    def is_up(self):
        return answers(
            lambda: httpx.get(f"{self.url}/health", trust_env=False).is_success, httpx.TransportError
        )


class Kubernetes(Daemon):
    def __init__(self, etcd):
        super().__init__()
        self._etcd, token = etcd, uuid4().hex
        (self.folder / "tokens").write_text(f"{token},admin,1,system:masters\n")
        run(need("openssl"), "genrsa", "-out", self.folder / "key")
        self.kubectl = [
            *(need("kubectl"), f"--server=https://127.0.0.1:{self.port}", f"--token={token}"),
            *(f"--certificate-authority={self.folder}/apiserver.crt", f"--kubeconfig={os.devnull}"),
            f"--cache-dir={self.folder}/cache",
        ]

    def command(self):
        return [
            *(need("kube-apiserver"), f"--etcd-servers={self._etcd.url}", f"--secure-port={self.port}"),
            *("--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none"),
            *("--cert-dir=.", "--token-auth-file=tokens", "--service-cluster-ip-range=10.0.0.0/24"),
            *("--service-account-key-file=key", "--service-account-signing-key-file=key"),
            "--service-account-issuer=tests",
        ]

    def is_up(self):
        return not subprocess.run([*self.kubectl, "get", "--raw=/readyz"], capture_output=True).returncode


def test_a_real_api_server_accepts_the_manifests_under_the_restricted_policy(tmp_path):
    manifests = shutil.copytree(ROOT / "k8s", tmp_path / "k8s")
    shutil.copy(manifests / "secrets.env.example", manifests / "secrets.env")
    with Etcd() as etcd, Kubernetes(etcd) as kubernetes:
        run(*kubernetes.kubectl, "apply", "-f", manifests / "namespace.yaml")
        dry_run = ["apply", "--dry-run=server", "--warnings-as-errors", "-o", "json", "-k", manifests]
        objects = json.loads(run(*kubernetes.kubectl, *dry_run))["items"]
    assert {"HorizontalPodAutoscaler", "PodDisruptionBudget", "Service"} < {one["kind"] for one in objects}
    (secret,) = (one["metadata"]["name"] for one in objects if one["kind"] == "Secret")
    pods = [one["spec"]["template"]["spec"] for one in objects if one["kind"] == "Deployment"]
    containers = [container for pod in pods for container in pod["initContainers"] + pod["containers"]]
    assert len(containers) == 6
    for container in containers:
        assert container["securityContext"]["readOnlyRootFilesystem"]
        assert container["envFrom"] == [{"secretRef": {"name": secret}}]
        assert container["image"].startswith("registry.example.com/")


def instructions(image, name):
    return re.findall(rf"^{name} (.*)", (ROOT / image / "Dockerfile").read_text(), re.MULTILINE)


def install(image, folder, variables):
    """Does what the image's COPY and pip lines do, and returns its command."""
    folder.mkdir()
    for line in instructions(image, "COPY"):
        for name in line.split()[:-1]:
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, folder / name)
    (pip,) = (line for line in instructions(image, "RUN") if line.startswith("pip "))
    run("sh", "-c", pip, cwd=folder, env=variables | {"PACKAGE": ".", "PIP_COMPILE": "0"})
    shutil.rmtree(folder)
    return [word for name in ("ENTRYPOINT", "CMD") for word in json.loads(instructions(image, name)[0])]


@pytest.mark.skipif(not os.environ.get("CI"), reason="it downloads every dependency; set CI=1 to run it")
def test_the_images_commands_install_and_serve_in_a_clean_environment(cluster, tmp_path):
    venv.create(tmp_path / "venv", with_pip=True)
    key, port = uuid4().hex, free_port()
    variables = environment(**cluster.variables | cluster.settings, write_keys=key, port=port)
    variables |= {"PATH": f"{tmp_path}/venv/bin:{os.defpath}", "NUMBA_CACHE_DIR": f"{tmp_path}/numba"}
    variables.pop("PYTHONPATH", None)
    # Both before either starts, since the second replaces the first one's files.
    commands = {image: install(image, tmp_path / image, variables) for image in ("worker", "app")}
    processes = []
    for image, command in commands.items():
        process = subprocess.Popen(
            command, cwd=tmp_path, env=variables | {"NEARWORD_DATA_DIR": image + "-data"}
        )
        processes.append(process)
        cluster.callback(process.wait)
        cluster.callback(process.terminate)
    headers = {"authorization": f"Bearer {key}"}
    with httpx.Client(
        base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=300, trust_env=False
    ) as api:

        def is_ready():
            assert [process.poll() for process in processes] == [None, None]
            return answers(lambda: api.get("/ready").is_success, httpx.TransportError)

        wait_for(is_ready)
        assert api.post("/train", json=QUICK | {"texts": TEXTS, "wait": 240}).status_code == 200
        assert (
            api.get("/similar", params={"word": CLUSTERS[0][0]}).json()["results"][0]["word"] in CLUSTERS[0]
        )
