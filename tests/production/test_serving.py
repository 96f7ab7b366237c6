"""A replica answers from the right version, whole and under its lists, or says that it cannot."""

import shutil

import psutil
import pytest

from nearword.db.jobs import new_job_id
from nearword.db.versions import Candidate
from nearword.errors import Unavailable
from nearword_app.service.served_models import ServedModels
from tests.support.planted import CLUSTERS
from tests.support.registry import damage, finish, open_registry, start
from tests.support.server import problem

WORD = CLUSTERS[0][0]


def test_open_versions_hold_no_descriptors_and_superseded_ones_are_closed(tmp_path):
    registry = open_registry(tmp_path)
    finish(registry, start(registry, "first"))
    (original,) = map(registry.store.fetch, registry.store.keys("models"))

    def publish_a_copy(name, live=None):
        key = f"models/{new_job_id()}"
        shutil.copytree(original, tmp_path / key)
        registry.versions.publish(start(registry, name), Candidate(key, {}, {}, live, None, []))

    models = ServedModels(registry)
    models.open_ahead()
    before = psutil.Process().num_fds()
    for number in range(20):
        publish_a_copy(f"m{number}")
    models.refresh()
    models.open_ahead()
    assert (len(models.sizes()), psutil.Process().num_fds() <= before) == (21, True)

    assert models.if_open("m1@1")
    for name in ("m0", "m1"):
        publish_a_copy(name, live=1)
        models.refresh(name)
        assert models.if_open(name).version == 2
    assert (bool(models.if_open("m0@1")), bool(models.if_open("m1@1"))) == (False, True)


def test_lists_follow_on_a_replica_and_outlast_an_outage(registry, monkeypatch):
    finish(registry, start(registry))
    finish(registry, start(registry))
    models, lists = ServedModels(registry), {"reject": [[WORD, CLUSTERS[0][1]]]}
    bare = models.get("m").model
    registry.lists.put("m", "reject", lists["reject"])
    models.refresh()
    listed = models.if_open("m").model
    allowed = [
        each.lists.allows(*lists["reject"][0]) for each in (bare, listed, registry.open_version("m@1"))
    ]
    assert allowed == [True, False, False]
    assert listed.stored is bare.stored

    registry.evaluation_sets.put("m", "unrelated", {})
    models.refresh()
    assert models.if_open("m").model is listed
    with monkeypatch.context() as patch:
        patch.setattr(registry.database, "engine", None)
        assert not models.get("m@1").model.lists.allows(*lists["reject"][0])
    registry.lists.remove("m", "reject")
    models.refresh()
    assert not any(models.if_open(name).model.lists.removes for name in ("m", "m@1"))


def test_a_replica_says_while_an_earlier_version_answers(tmp_path):
    registry = open_registry(tmp_path)
    finish(registry, start(registry))
    models = ServedModels(registry)
    models.get("m")
    finish(registry, start(registry))
    path, good = damage(registry, "m@2")
    models.refresh("m")
    assert (models.if_open("m").version, models.behind()) == (1, 1)
    with pytest.raises(Unavailable, match=r"vectors\.npy"):
        models.get("m@2")
    path.write_bytes(good)
    models.refresh("m")
    assert (models.if_open("m").version, models.behind()) == (2, 0)


def test_damage_is_refused_and_shown_and_harms_no_other_model(start_server, tmp_path):
    registry = open_registry(tmp_path / "data")
    for name in ("a", "b", "b"):
        finish(registry, start(registry, name))
    path, good = damage(registry, "a")
    path.write_bytes(good.replace(b"'shape'", b"'shapd'"))
    damage(registry, "b@1")
    server = start_server()
    assert server.json("/ready")["behind"] == 1
    assert {"nearword_models_behind 1.0", "nearword_loaded_models 1.0"} < {
        *server.get("/metrics").iter_lines()
    }
    problem(server.get("/similar", params={"word": WORD, "model": "a"}), 503, "damaged_model")

    assert "vectors.npy" in problem(server.put("/models/b/live", json={"version": 1}), 503, "damaged_model")
    assert server.json("/models/b")["live"] == server.json("/similar", word=WORD, model="b")["version"] == 2

    assert server.train("a")["promoted"]
    assert server.json("/similar", word=WORD, model="a")["version"] == 2
    assert server.json("/ready")["behind"] == 0


def test_a_replica_fetches_and_counts_only_what_lookups_need(tmp_path, s3):
    registry = open_registry(tmp_path, storage_url=s3.new_url())
    finish(registry, start(registry))
    models = ServedModels(registry)
    assert models.get("m").model.stored.trained is None
    assert models.sizes() == [sum(path.stat().st_size for path in tmp_path.glob("cache/models/*/*"))]
    assert not any(tmp_path.glob("cache/models/*/base_*"))
    assert registry.open_version("m").stored.trained
