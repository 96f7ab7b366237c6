"""Real PostgreSQL, Redis and S3 servers on loopback, and the workers and replicas that use them."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from uuid import uuid4

import httpx
import psutil
import psycopg
import redis

from nearword.registry import Registry
from nearword.settings import Settings
from tests.support.programs import need
from tests.support.server import Server, environment, free_port, is_job, wait_for

# A lease must outlast the pauses of a loaded machine.
SHORT_TIMES = {"lease_seconds": 4, "sweep_seconds": 1}


def answers(call, *errors):
    try:
        return call()
    except errors:
        return False


class Daemon:
    """A program with a port and a folder. Subclasses give its `command` and say when it `is_up`."""

    user = None
    stop_signal = signal.SIGKILL

    def __init__(self):
        self.folder, self.port, self.process = Path(tempfile.mkdtemp(prefix="nearword-")), free_port(), None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        if self.process and self.process.poll() is None:
            return self.process.send_signal(signal.SIGCONT)
        log = self.folder / "log"
        with log.open("a") as file:
            self.process = subprocess.Popen(
                map(str, self.command()), stdout=file, stderr=file, cwd=self.folder, user=self.user
            )
        try:
            wait_for(lambda: self.process.poll() is not None or self.is_up())
            assert self.process.poll() is None, log.read_text()[-3000:]
        except BaseException:
            self.stop()
            raise

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait()

    def freeze(self):
        """Until the next `start`."""
        self.process.send_signal(signal.SIGSTOP)


class Redis(Daemon):
    def __init__(self):
        self.program = need("redis-server")
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url)

    def command(self):
        return [self.program, "--bind", "127.0.0.1", "--port", self.port, "--save", ""]

    def is_up(self):
        return answers(self.client.ping, redis.RedisError)


class Postgres(Daemon):
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    stop_signal = signal.SIGINT

    def __init__(self):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))  # which is not on the PATH
        self.programs = Path(debian[-1] if debian else need("initdb")).parent
        super().__init__()
        if self.user:
            shutil.chown(self.folder, self.user)
        options = [
            "--no-sync",
            "--auth=trust",
            "--username=nearword",
            "--encoding=UTF8",
            "--locale=C",
            "data",
        ]
        subprocess.run(
            [self.programs / "initdb", *options],
            cwd=self.folder,
            user=self.user,
            check=True,
            capture_output=True,
        )

    def command(self):
        return [self.programs / "postgres", "-D", "data", "-F", "-h", "127.0.0.1", "-p", self.port, "-k", ""]

    def is_up(self):
        return answers(lambda: self.execute("SELECT 1"), psycopg.OperationalError)

    def url(self, name):
        return f"postgresql://nearword@127.0.0.1:{self.port}/{name}"

    def execute(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            return connection.execute(statement)

    def new_database(self):
        name = f"d{uuid4().hex}"
        self.execute(f"CREATE DATABASE {name}")
        return self.url(name)


class S3(Daemon):
    """SeaweedFS, with one bucket."""

    bucket = "nearword"

    def __init__(self):
        self.program = need("weed")
        super().__init__()
        self.variables = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": "tests",
            "AWS_SECRET_ACCESS_KEY": uuid4().hex,
        }
        key = {"accessKey": "tests", "secretKey": self.variables["AWS_SECRET_ACCESS_KEY"]}
        identity = {"name": "tests", "credentials": [key], "actions": ["Admin", "Read", "Write", "List"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        self._ports = {name: free_port() for name in ("master", "volume", "filer")} | {"s3": self.port}

    def command(self):
        return [
            *(self.program, "server", "-s3", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.ip.bind=127.0.0.1"),
            *("-master.telemetry=false", "-s3.port.iceberg=0", "-s3.config=s3.json", "-dir=."),
            *("-master.volumeSizeLimitMB=64", "-volume.max=100", "-volume.minFreeSpace=0"),
            *("-master.raftHashicorp", "-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"),
            *(f"-{name}.port={port}" for name, port in self._ports.items()),
            *(f"-{name}.port.grpc={free_port()}" for name in self._ports),
        ]

    def is_up(self):
        def stores_a_file():
            with httpx.Client(trust_env=False, timeout=20) as client:
                filer = f"http://127.0.0.1:{self._ports['filer']}"
                client.get(self.variables["AWS_ENDPOINT_URL"])
                return client.post(
                    f"{filer}/buckets/{self.bucket}/up", files={"file": bytes(9999)}
                ).is_success

        return answers(stores_a_file, httpx.TransportError)

    def new_url(self):
        return f"s3://{self.bucket}/{uuid4().hex}"


class Worker:
    def __init__(self, data_dir, settings, wrapper=()):
        self.data_dir, self.log = data_dir, data_dir.with_suffix(".log")
        command = [*wrapper, sys.executable, "-m", "nearword_app", "worker", "--queue", "cpu"]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                command, env=environment(data_dir=data_dir, **settings), stderr=log
            )

    def stop(self):
        self.process.kill()
        self.process.wait()


class Cluster(ExitStack):
    """One deployment, with a database and a storage prefix of its own. Each process has its own disk."""

    def __init__(self, folder, postgres, broker, s3, **settings):
        super().__init__()
        self.folder, self.variables, self.workers = folder, s3.variables, []
        places = {"database_url": postgres.new_database(), "storage_url": s3.new_url()}
        self.settings = places | {"broker_url": broker.url} | settings
        self.registry = Registry(Settings(data_dir=folder / "tests", **self.settings))
        self.callback(self.registry.database.engine.dispose)

    def replica(self, **settings):
        name = f"api-{uuid4().hex[:6]}"
        server = Server(self.folder / name, self.folder / f"{name}.log", **self._with(settings))
        self.callback(server.stop)
        return server

    def worker(self, wrapper=(), **settings):
        worker = Worker(self.folder / f"worker-{len(self.workers)}", self._with(settings), wrapper)
        self.workers.append(worker)
        self.callback(worker.stop)
        return worker

    def living_workers(self):
        return [worker for worker in self.workers if worker.process.poll() is None]

    def stop_workers(self):
        for worker in self.workers:
            worker.stop()

    def job_processes(self):
        """Those of dead workers too."""
        found = []
        for process in filter(is_job, psutil.process_iter()):
            with suppress(psutil.Error):
                if process.environ().get("NEARWORD_STORAGE_URL") == self.settings["storage_url"]:
                    found.append(process)
        return found

    def _with(self, settings):
        return self.variables | self.settings | settings
