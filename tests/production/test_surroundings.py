"""Servers, links, disks and machines that are not as they should be."""

import http.server
import os
import shutil
import signal
import socket
import socketserver
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from datetime import timedelta

import psutil
import pytest

from nearword.db.database import Database
from nearword.errors import InvalidInput, Unavailable
from nearword.storage import bucket
from nearword_worker.celery.broker import Broker
from nearword_worker.process.launcher import cpu_seconds
from tests.support.cluster import Redis
from tests.support.programs import need
from tests.support.registry import open_registry
from tests.support.server import environment, free_port, problem, wait_for


@contextmanager
def serving(server):
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    with server:
        yield f"http://127.0.0.1:{server.server_address[1]}"
        server.shutdown()


class OtherRegion(http.server.BaseHTTPRequestHandler):
    """As Amazon answers, which SeaweedFS never does."""

    def do_GET(self):
        self.send_response(301)
        self.end_headers()


def test_a_listing_that_is_refused_is_no_outage(s3, monkeypatch):
    def refusal(name, **variables):
        with monkeypatch.context() as patch, pytest.raises(Unavailable) as raised:
            for variable, value in variables.items():
                patch.setenv(variable, value)
            bucket.Bucket(name).sizes("models")
        assert raised.value.code == "storage_refused"
        return raised.value.detail

    assert "credentials" in refusal(s3.bucket, AWS_SECRET_ACCESS_KEY="wrong")
    assert "no bucket" in refusal("absent")
    with serving(http.server.HTTPServer(("127.0.0.1", 0), OtherRegion)) as url:
        assert "AWS_REGION" in refusal(s3.bucket, AWS_ENDPOINT_URL=url)


def test_a_slow_link_is_waited_for_and_a_silent_server_is_not(s3, tmp_path, monkeypatch):
    class SlowLink(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", s3.port)) as upstream:
                threading.Thread(target=relay, args=(upstream, self.request, 0), daemon=True).start()
                relay(self.request, upstream, 0.1)

    def relay(source, target, pause):
        with suppress(OSError):
            while data := source.recv(1 << 14):
                target.sendall(data)
                time.sleep(pause)

    monkeypatch.setattr(bucket, "_SILENCE", timedelta(seconds=1))
    monkeypatch.setattr(bucket, "_CHECK_SECONDS", 0.5)
    (path := tmp_path / "file").write_bytes(bytes(20 << 14))
    link = socketserver.ThreadingTCPServer(("127.0.0.1", 0), SlowLink)
    link.daemon_threads = True
    with serving(link) as url:
        monkeypatch.setenv("AWS_ENDPOINT_URL", url)
        slow = bucket.Bucket(s3.bucket)
        slow.upload(path, "slow")
        assert slow.size("slow") == 20 << 14
        s3.freeze()
        try:
            with pytest.raises(Unavailable, match="at present"):
                slow.upload(path, "silent")
        finally:
            s3.start()


class RedisWithTls(Redis):
    def command(self):
        self.tls_port, self.certificate = free_port(), self.folder / "certificate"
        request = ["req", "-x509", "-newkey", "ed25519", "-nodes", "-keyout", "key", "-out", "certificate"]
        names = ["-subj", "/CN=tests", "-addext", "subjectAltName=IP:127.0.0.1"]
        subprocess.run([need("openssl"), *request, *names], cwd=self.folder, check=True, capture_output=True)
        files = ["--tls-cert-file", "certificate", "--tls-key-file", "key", "--tls-auth-clients", "no"]
        return [*super().command(), "--tls-port", self.tls_port, *files]


def test_redis_must_show_a_trusted_certificate_for_its_name(tmp_path, monkeypatch):
    with RedisWithTls() as redis:

        def send(host, query=""):
            url = f"rediss://{host}:{redis.tls_port}/0{query}"
            Broker(open_registry(tmp_path, broker_url=url)).send("job", "cpu")

        def refuses(*url):
            with pytest.raises(Unavailable) as raised:
                send(*url)
            return "CERTIFICATE_VERIFY_FAILED" in str(raised.value.__cause__)

        trusting = f"?ssl_ca_certs={redis.certificate}"
        assert refuses("127.0.0.1")
        assert refuses("localhost", trusting)
        send("127.0.0.1", trusting)
        monkeypatch.setenv("SSL_CERT_FILE", str(redis.certificate))
        assert refuses("localhost")
        send("127.0.0.1")
        assert redis.client.llen("nearword.cpu") == 2


def test_an_old_sqlite_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(InvalidInput, match=r"3\.35"):
        Database(tmp_path / "nearword.db")


def test_a_data_folder_that_lost_its_subfolders_or_is_read_only_or_gone(start_server):
    server = start_server()

    def train():
        """A job has succeeded a moment before its files are removed."""
        job = server.train()
        wait_for(lambda: not any(any((server.data_dir / name).glob("*")) for name in ("scratch", "uploads")))
        return job

    train()
    for name in ("scratch", "uploads", "models"):
        shutil.rmtree(server.data_dir / name)
    assert train()["promoted"]
    shutil.rmtree(server.data_dir / "scratch")
    (server.data_dir / "scratch").touch()  # permissions would not stop root
    problem(server.submit(), 503, "storage_not_writable")
    shutil.rmtree(server.data_dir)
    assert server.submit().status_code == 503


@pytest.mark.parametrize(
    "quota",
    [{"cpu.max": "100000 100000"}, {"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}],
)
def test_blas_and_openmp_keep_to_a_container_s_quota(tmp_path, quota):
    (tmp_path / "cpu").mkdir()
    for name, text in quota.items():
        (tmp_path / name).write_text(text)
    code = f"""
import pathlib, threadpoolctl, nearword.limits, nearword_app.cli
nearword.limits._CGROUP = pathlib.Path({str(tmp_path)!r})
nearword_app.cli.app(["migrate"], standalone_mode=False)
print(sorted({{(pool["user_api"], pool["num_threads"]) for pool in threadpoolctl.threadpool_info()}}))
"""
    variables = {
        name: value for name, value in environment(data_dir=tmp_path).items() if "THREADS" not in name
    }
    pools = subprocess.check_output([sys.executable, "-c", code], env=variables, text=True)
    assert pools.strip() == "[('blas', 1), ('openmp', 1)]"


def test_serve_tries_a_gpu_once_and_says_why_it_is_unfit(start_server, tmp_path):
    pytest.importorskip("triton")
    subprocess.run(
        [need("cc"), "-shared", "-x", "c", os.devnull, "-o", tmp_path / "libcuda.so.1"], check=True
    )
    server = start_server(log=tmp_path / "log", LD_LIBRARY_PATH=tmp_path, TRITON_INTERPRET=1)
    assert server.train(device="auto")["options"]["device"] == "cpu"
    assert "TRITON_INTERPRET" in problem(server.submit(device="cuda", wait=240), 503, "no_gpu")
    assert server.log.read_text().count("The GPU is not used: TRITON_INTERPRET") == 1


def test_a_job_that_waits_for_its_own_child_is_not_stalled():
    busy = f"import subprocess; subprocess.run([{sys.executable!r}, '-c', 'while True: pass'])"
    with subprocess.Popen([sys.executable, "-c", busy], start_new_session=True) as job:
        try:
            wait_for(lambda: cpu_seconds(job.pid) > sum(psutil.Process(job.pid).cpu_times()[:4]) + 0.1)
        finally:
            os.killpg(job.pid, signal.SIGKILL)
