"""The registry's promises, on both databases."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import MetaData

from nearword.db.database import Database
from nearword.db.jobs import Idempotency, JobRequest, new_job_id
from nearword.db.schema import metadata
from nearword.db.versions import Candidate
from nearword.errors import Conflict, InvalidInput, NotFound, Unavailable
from nearword.storage.bucket import Bucket
from nearword.storage.keys import upload_key
from nearword_app.service.served_models import ServedModels
from nearword_worker.sweeper import Sweeper
from tests.support.planted import TEXTS, learn_texts
from tests.support.registry import damage, finish, open_registry, start, submit
from tests.support.server import QUICK, environment, free_port, wait_for


def put_upload(registry, job_id):
    with registry.store.scratch(job_id) as folder:
        (folder / "0").write_text("some text")
        registry.store.put(folder, upload_key(job_id))


def test_processes_that_migrate_at_once_get_the_tables(tmp_path, database_url):
    command = [sys.executable, "-m", "nearword_app", "migrate", "--data-dir", tmp_path]
    processes = [subprocess.Popen(command, env=environment(database_url=database_url)) for _ in range(2)]
    assert [process.wait() for process in processes] == [0, 0]
    with Database(database_url).read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_migration_finds_the_versions_that_have_been_live(tmp_path, database_url):
    """1 was promoted by its job, 2 and 4 by hand, and 3 never."""
    old, database = MetaData(), Database(database_url)
    database.migrate("0001")
    with database.write() as connection:
        old.reflect(connection)
        model = {"name": "m", "last_version": 4, "live_version": 4, "decided_through": 4, "revision": 4}
        connection.execute(old.tables["models"].insert(), model)
        for version, met in enumerate([None, None, 2, 2], 1):
            row = {"model": "m", "version": version, "created_at": version}
            job = {"id": str(version), "kind": "train", "state": "succeeded", "request": {"files": []}}
            job |= {"attempt": 1, "crashes": 0, "progress": 1, "promoted": version == 1}
            connection.execute(
                old.tables["jobs"].insert(), row | job | {"held_back": ["No."] * (version > 1)}
            )
            row |= {"job": str(version), "location": "", "pinned": False, "description": {"dim": 2}}
            row |= {"scores": {}, "changes": met and {"compared_with": met}}
            connection.execute(old.tables["versions"].insert(), row)
    (model,) = open_registry(tmp_path, database_url=database_url).versions.describe()
    assert [version["was_live"] for version in model["versions"]] == [True, False, True, True]
    assert [version["held_back"] for version in model["versions"]] == [["No."]] * 3 + [[]]


def test_versions_that_never_went_live_push_out_none_that_did(registry):
    registry.versions = replace(registry.versions, keep=2)

    def add(*held_back):
        live = next((each.version for each in registry.versions.catalog().live("m")), None)
        registry.versions.publish(start(registry), Candidate("", {"dim": 2}, {}, live, None, list(held_back)))
        return {each["version"]: each["was_live"] for each in registry.versions.describe("m")[0]["versions"]}

    assert [add() for _ in range(3)][-1] == {3: True, 2: True}
    assert [add("No.") for _ in range(4)][-1] == {7: False, 6: False, 3: True, 2: True}
    registry.versions.promote("m", 2)
    assert add() == {8: True, 7: False, 2: True}


def test_a_later_release_s_database_is_refused(registry):
    with registry.database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(Conflict, match="later release"):
        registry.database.migrate()


def test_one_of_many_claims_wins_and_an_earlier_attempt_is_fenced_out(registry):
    job_id = submit(registry).id
    with ThreadPoolExecutor(4) as pool:
        (first,) = filter(None, pool.map(registry.jobs.claim, [job_id] * 8))
    registry.jobs.release(first)
    second = registry.jobs.claim(job_id)
    assert not registry.jobs.renew(first)
    assert finish(registry, first).state == "running"
    assert finish(registry, second).version == 1
    Sweeper(registry).sweep_files()
    assert registry.store.keys("models") == [f"models/{job_id}-2-0"]


def test_an_older_job_that_finishes_last_does_not_go_live(registry):
    older, newer = start(registry), start(registry)
    assert finish(registry, newer).promoted
    late = finish(registry, older)
    assert (late.state, late.version, late.promoted) == ("succeeded", 2, False)
    assert registry.versions.describe("m")[0]["live"] == 1


def test_a_version_that_goes_live_during_publishing_is_the_one_compared_with(registry):
    rivals, job, learned = [start(registry)], start(registry), learn_texts(TEXTS, **QUICK)
    lengths = np.linalg.norm(learned.embeddings.vectors, axis=1)

    def overtake(phase, done):
        if phase == "publishing" and rivals:
            finish(registry, rivals.pop())

    assert finish(registry, job, overtake, learned).promoted
    assert registry.versions.describe("m")[0]["versions"][0]["changes"]["compared_with"] == 1
    np.testing.assert_allclose(ServedModels(registry).get("m@2").model.stored.lengths, lengths, rtol=1e-3)
    Sweeper(registry).sweep_files()
    assert len(registry.store.keys("models")) == 2


def test_nul_and_broken_characters_are_stored(registry):
    job = registry.jobs.claim(submit(registry, files=["a\0b.txt"]).id)
    registry.jobs.fail(job, InvalidInput("bad_corpus", "a\0b \udcff"), corpus={"sample": ["\0"]})
    job = registry.jobs.get(job.id)
    assert (job.request.files, job.error["detail"]) == (["a\0b.txt"], "a\0b \\udcff")
    assert job.corpus == {"sample": ["\0"]}
    with pytest.raises(NotFound):
        registry.jobs.cancel("a\0b")


def test_racing_repeats_make_one_job(registry):
    once, together = Idempotency("key", "fingerprint"), threading.Barrier(4)

    def repeat(_):
        together.wait()
        return submit(registry, once=once).id

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(repeat, range(4)))) == 1
    with pytest.raises(Conflict):
        submit(registry, once=Idempotency("key", "another"))


def test_an_upload_that_never_became_a_job_is_removed_once_it_is_old(registry):
    job_id = new_job_id()
    registry.uploads.begin(job_id)
    put_upload(registry, job_id)
    Sweeper(registry).sweep_files()
    assert registry.store.keys("uploads")
    registry.uploads = replace(registry.uploads, abandoned_seconds=0)
    wait_for(lambda: Sweeper(registry).sweep_files() or not registry.store.keys("uploads"))
    with pytest.raises(Unavailable):
        registry.jobs.submit(job_id, "train", "m", JobRequest(files=["a"]))
    assert registry.jobs.queued() == []


def test_a_sweeper_with_the_wrong_database_deletes_nothing(tmp_path):
    right = open_registry(tmp_path)
    finish(right, start(right))
    put_upload(right, submit(right).id)
    before = [right.store.keys(prefix) for prefix in ("models", "uploads")]
    wrong = open_registry(tmp_path, database_url=f"sqlite:///{tmp_path}/wrong.db", abandoned_seconds=1e-9)
    Sweeper(wrong).sweep_files()
    assert all(before)
    assert [right.store.keys(prefix) for prefix in ("models", "uploads")] == before


def test_only_scratch_folders_that_no_process_holds_are_swept(tmp_path):
    registry = open_registry(tmp_path)
    (tmp_path / "scratch/left-by-a-crash").mkdir(parents=True)
    with registry.store.scratch("in-use"):
        Sweeper(registry).sweep_files()
        assert [folder.name for folder in tmp_path.glob("scratch/*/")] == ["in-use"]
    assert not any(tmp_path.glob("scratch/*"))


def test_live_versions_are_opened_ahead_and_the_least_used_make_room(tmp_path):
    registry = open_registry(tmp_path)
    for name in "abc":
        finish(registry, start(registry, name))
    models = ServedModels(registry)
    models.open_ahead()
    assert all(map(models.if_open, "abc"))

    bound = int(2.5 * max(models.sizes()))
    models = ServedModels(open_registry(tmp_path, loaded_bytes=bound))
    for name in "abac":
        assert (models.if_open(name) or models.get(name)).name == name
    models.open_ahead()
    assert [name for name in "abc" if models.if_open(name)] == ["a", "c"]


def test_a_version_that_is_deleted_while_it_is_being_opened_is_not_found(tmp_path):
    registry = open_registry(tmp_path)
    finish(registry, start(registry))
    models = ServedModels(registry)
    registry.versions.delete_model("m")
    Sweeper(registry).sweep_files()
    with pytest.raises(NotFound):
        models.get("m")


def test_s3_copies_are_checked_and_a_good_cache_needs_no_server(tmp_path, s3):
    url = s3.new_url()
    registry = open_registry(tmp_path, storage_url=url)
    finish(registry, start(registry))
    (key,) = registry.store.keys("models")
    vectors, good = damage(registry, "m")
    registry.open_version("m")
    assert vectors.read_bytes() == good

    (tmp_path / "bad").write_bytes(good[:-4] + b"rust")
    Bucket(s3.bucket, url.rpartition("/")[2]).upload(tmp_path / "bad", f"{key}/vectors.npy")
    registry.open_version("m")
    with pytest.raises(Unavailable, match="checksum"):
        open_registry(tmp_path / "elsewhere", storage_url=url).open_model(key)

    registry.versions.delete_model("m")
    Sweeper(registry).sweep_files()
    assert (registry.store.keys("models"), vectors.exists()) == ([], False)


def test_publishing_waits_for_s3_but_not_with_a_wrong_key(tmp_path, s3, monkeypatch, caplog):
    def publish_with(variable, value):
        with monkeypatch.context() as patch:
            patch.setenv(variable, value)
            registry = open_registry(tmp_path / variable, storage_url=s3.new_url(), outage_seconds=3)
        with pytest.raises(Unavailable) as refusal:
            finish(registry, start(registry))
        return refusal.value.code, "Waiting" in caplog.text

    assert publish_with("AWS_SECRET_ACCESS_KEY", "wrong") == ("storage_refused", False)
    assert publish_with("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}") == ("storage_outage", True)
