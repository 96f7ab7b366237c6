"""A real `nearword serve` on loopback."""

import os
import random
import socket
import subprocess
import sys
import time
from contextlib import nullcontext, suppress

import httpx
import psutil

from tests.support.planted import TEXTS

QUICK = {"dim": 12, "epochs": 5}
ENDLESS = {"dim": 12, "epochs": 10_000, "window": 100, "negative": 100}
NO_GPU = {"CUDA_VISIBLE_DEVICES": "", "TRITON_INTERPRET": "0"}

# Below the ports that the system hands out. Each pytest worker has its own, and gives none out twice.
_WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_PORTS = list(range(20_000 + _WORKER, 32_000, int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1))))
random.SystemRandom().shuffle(_PORTS)  # since another run may share the machine


def free_port():
    while True:
        with suppress(OSError), socket.socket() as probe:
            probe.bind(("127.0.0.1", _PORTS.pop()))
            return probe.getsockname()[1]


def wait_for(condition, seconds=120):
    """The condition's first true result."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still not true after {seconds} s"
        time.sleep(0.05)
    return result


def environment(**settings):
    """Lower-case names are nearword's settings; others are passed on as they are."""
    inherited = {
        name: value for name, value in os.environ.items() if not name.startswith(("NEARWORD_", "AWS_"))
    }
    return inherited | {
        f"NEARWORD_{name.upper()}" if name.islower() else name: str(value) for name, value in settings.items()
    }


class Server(httpx.Client):
    def __init__(self, data_dir, log=None, **settings):
        """`log` is a file for what it prints; `settings` go to `environment`."""
        self.data_dir, self.port, self.log = data_dir, free_port(), log
        self.environment = environment(**settings)
        super().__init__(base_url=f"http://127.0.0.1:{self.port}", timeout=300, trust_env=False)
        self.start()

    def start(self):
        command = ["-m", "nearword_app", "serve", "--port", str(self.port), "--data-dir", str(self.data_dir)]
        with self.log.open("a") if self.log else nullcontext() as log:
            self.process = subprocess.Popen([sys.executable, *command], env=self.environment, stderr=log)
        wait_for(self._is_up)

    def stop(self):
        self.process.terminate()
        self.process.wait(60)

    def _is_up(self):
        assert self.process.poll() is None, "the server exited"
        try:
            return self.get("/ready").is_success
        except httpx.TransportError:
            return False

    def json(self, path, **params):
        response = self.get(path, params=params)
        assert response.status_code == 200, response.text
        return response.json()

    def submit(self, model="default", texts=TEXTS, **options):
        return self.post("/train", json={"texts": texts, "model": model, "device": "cpu"} | QUICK | options)

    def train(self, model="default", texts=TEXTS, **options):
        response = self.submit(model, texts, wait=240, **options)
        assert response.status_code == 200, response.text
        return response.json()

    def job_when(self, job_id, condition):
        return wait_for(lambda: condition(job := self.json(f"/jobs/{job_id}")) and job)

    def finished(self, job_id):
        return self.job_when(job_id, lambda job: job["state"] not in ("queued", "running"))


def job_processes(parent):
    """Those of a server or worker."""
    return list(filter(is_job, psutil.Process(parent.process.pid).children(recursive=True)))


def is_job(process):
    try:
        return process.name() == "nearword-job" and not has_ended(process)
    except psutil.Error:
        return False


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def problem(response, status, code):
    """Checks a problem document and returns its detail."""
    assert (response.status_code, response.json().get("code")) == (status, code), response.text
    assert response.headers["content-type"] == "application/problem+json"
    return response.json()["detail"]
