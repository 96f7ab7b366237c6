"""Whatever befalls a job, it ends in one version or a clear failure, and leaves no process or file."""

import subprocess
import time

import psutil
import pytest

from nearword_worker.celery.broker import Broker
from tests.support.programs import need
from tests.support.server import ENDLESS, wait_for

LONG = {"epochs": 400, "threads": 1}  # long enough to be caught in the act
TIMES = {"checkpoint_seconds": 0.1}


@pytest.fixture(scope="module")
def api(cluster):
    return cluster.replica()


@pytest.fixture
def worker(cluster):
    """The only worker."""
    living = cluster.living_workers() or [cluster.worker(**TIMES)]
    for other in living[1:]:
        other.stop()
    return living[0]


def begin(api, cluster, model, **options):
    """A job that has kept a checkpoint, and its process, which is left stopped so that it cannot end."""
    job_id = api.submit(model, **LONG | options).json()["id"]
    (process,), (worker,) = wait_for(cluster.job_processes), cluster.living_workers()
    wait_for(lambda: f'"Kept a checkpoint", "job": "{job_id}"' in worker.log.read_text())
    process.suspend()
    return job_id, process


def after(seconds):
    end = time.monotonic() + seconds
    return lambda: time.monotonic() > end


def assert_nothing_left(cluster, job_id, versions=0):
    store = cluster.registry.store

    def folders():
        prefixes = ("uploads", "checkpoints", "models")
        return [key for prefix in prefixes for key in store.keys(prefix) if job_id in key]

    wait_for(lambda: not cluster.job_processes() and len(folders()) == versions)


def assert_one_version(api, cluster, job_id, attempt):
    job = api.finished(job_id)
    assert (job["state"], job["attempt"], job["promoted"]) == ("succeeded", attempt, True), job
    assert len(job["losses"]) == job["options"]["epochs"]
    assert_nothing_left(cluster, job_id, versions=1)
    assert [version["job"] for version in api.json(f"/models/{job['model']}")["versions"]] == [job_id]


def test_a_job_says_which_worker_it_waits_for_and_auto_follows_the_live_ones(api, cluster, broker):
    cluster.stop_workers()
    wait_for(lambda: not cluster.registry.workers.alive())
    on_cpu, on_gpu = (api.submit("waiting", device=device).json() for device in ("auto", "cuda"))
    assert "--queue cpu" in on_cpu["waiting_for"]
    assert "--queue gpu" in on_gpu["waiting_for"]
    api.delete(f"/jobs/{on_cpu['id']}")

    cluster.registry.workers.check_in("gpu-that-dies", ["gpu"])
    job = api.submit("auto", device="auto").json()
    assert job["waiting_for"] is None
    assert job["id"].encode() in broker.client.lindex("nearword.gpu", 0)
    cluster.worker(**TIMES)
    assert_one_version(api, cluster, job["id"], attempt=1)
    assert api.json(f"/jobs/{job['id']}")["options"]["device"] == "cpu"
    assert "GPU" in api.json(f"/jobs/{on_gpu['id']}")["waiting_for"]
    api.delete(f"/jobs/{on_gpu['id']}")
    assert_nothing_left(cluster, on_gpu["id"])


def test_a_killed_worker_takes_its_child_along_and_another_goes_on_from_the_checkpoint(api, cluster, worker):
    job_id, _ = begin(api, cluster, "worker-killed")
    worker.stop()
    wait_for(lambda: not cluster.job_processes())
    successor = cluster.worker(**TIMES)
    assert_one_version(api, cluster, job_id, attempt=2)
    assert "Going on from a checkpoint" in successor.log.read_text()


def test_a_killed_child(api, cluster, worker):
    job_id, process = begin(api, cluster, "child-killed")
    process.kill()
    assert_one_version(api, cluster, job_id, attempt=2)


def test_the_third_crash_fails_the_job(api, cluster, worker):
    job_id = api.submit("crashing", **ENDLESS).json()["id"]
    for _ in range(3):
        (process,) = wait_for(cluster.job_processes)
        process.kill()
        psutil.wait_procs([process])
    error = api.finished(job_id)["error"]
    assert (error["code"], "memory ran out" in error["detail"]) == ("crashed", True)
    assert_nothing_left(cluster, job_id)


def test_a_cancel(api, cluster, worker):
    job_id, process = begin(api, cluster, "cancelled", **ENDLESS)
    process.resume()
    assert api.delete(f"/jobs/{job_id}").json()["state"] == "cancelled"
    assert_nothing_left(cluster, job_id)


def test_sigterm_hands_the_job_back_without_blame(api, cluster, worker):
    job_id, _ = begin(api, cluster, "terminated")
    worker.process.terminate()
    assert worker.process.wait(60) == 0
    job = cluster.registry.jobs.get(job_id)
    assert (job.state, job.crashes, cluster.job_processes()) == ("queued", 0, [])
    cluster.worker(**TIMES)
    assert_one_version(api, cluster, job_id, attempt=2)


def test_redis_restarted_empty(api, cluster, worker, broker):
    running, process = begin(api, cluster, "wiped-running")
    queued = api.submit("wiped-queued").json()["id"]
    assert any(queued.encode() in message for message in broker.client.lrange("nearword.cpu", 0, -1))
    broker.stop()
    broker.start()
    process.resume()
    for job_id in (queued, running):
        assert_one_version(api, cluster, job_id, attempt=1)


def test_redis_frozen(api, cluster, worker, broker):
    broker.freeze()
    try:
        response = api.submit("frozen")
        assert response.status_code == 202
        api.job_when(response.json()["id"], lambda job: job["waiting_for"])
    finally:
        broker.start()
    assert_one_version(api, cluster, response.json()["id"], attempt=1)


def test_postgresql_down_for_longer_than_a_lease_and_over_the_end_of_training(api, cluster, worker, postgres):
    job_id, process = begin(api, cluster, "outage")
    logged, lease_lapsed = len(worker.log.read_text()), after(cluster.settings["lease_seconds"])
    postgres.stop()
    try:
        process.resume()
        wait_for(lambda: lease_lapsed() and "Waiting: The database" in worker.log.read_text()[logged:])
    finally:
        postgres.start()
    assert_one_version(api, cluster, job_id, attempt=1)


def test_a_job_longer_than_the_visibility_timeout_and_duplicate_messages(api, cluster, worker, broker):
    job_id, process = begin(api, cluster, "repeated")
    wait_for(after(cluster.settings["lease_seconds"]))
    assert broker.client.hlen("unacked")
    cluster.worker(**TIMES)  # a worker that starts takes back overdue messages
    wait_for(lambda: not broker.client.hlen("unacked"))
    for _ in range(3):
        Broker(cluster.registry).send(job_id, "cpu")
    wait_for(lambda: not broker.client.llen("nearword.cpu"))
    process.resume()
    assert_one_version(api, cluster, job_id, attempt=1)


def test_a_stopped_child(api, cluster):
    cluster.stop_workers()
    worker = cluster.worker(**TIMES, stall_seconds=4)
    assert_one_version(api, cluster, begin(api, cluster, "child-stopped")[0], attempt=2)
    worker.stop()


def test_a_disk_that_fills_up_fails_the_job_and_not_the_worker(api, cluster):
    on_small_disk = [need("unshare"), "--map-root-user", "--mount", "sh", "-c"]
    on_small_disk += [
        'mkdir "$NEARWORD_DATA_DIR" && mount -t tmpfs -o size=3m none "$NEARWORD_DATA_DIR" && exec "$@"',
        "-",
    ]
    if subprocess.run([*on_small_disk[:3], "true"]).returncode:
        need("an unshare that is allowed to make a mount namespace")
    cluster.stop_workers()
    worker = cluster.worker(on_small_disk, limits__free_disk_bytes=1)
    job_id = api.submit("full", texts=[" ".join(f"w{n}x{n * n}" for n in range(9000))], epochs=1).json()["id"]
    assert api.finished(job_id)["error"]["code"] == "disk_full"
    assert_nothing_left(cluster, job_id)
    assert_one_version(api, cluster, api.submit("fits").json()["id"], attempt=1)
    worker.stop()


def test_a_worker_with_a_full_disk_leaves_jobs_to_others(api, cluster):
    cluster.stop_workers()
    full = cluster.worker(limits__free_disk_bytes=1 << 60)
    job_ids = [api.submit(f"left-{number}").json()["id"] for number in range(2)]
    wait_for(lambda: "disk is too full" in full.log.read_text())
    job = api.job_when(job_ids[0], lambda job: job["waiting_for"] or job["error"])
    assert (job["state"], job["attempt"]) == ("queued", 0)
    cluster.worker(**TIMES)
    for job_id in job_ids:
        assert_one_version(api, cluster, job_id, attempt=1)
    full.process.terminate()
    full.process.wait(60)
