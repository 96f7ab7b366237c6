import shutil

import numpy as np
import pytest

from tests.support.planted import CLUSTERS, TEXTS, planted_clusters, planted_texts
from tests.support.server import problem

WORD = CLUSTERS[0][0]
RATINGS = "\n".join(
    f"{a}\t{b}\t{int(ours is theirs)}"
    for ours in CLUSTERS[:2]
    for theirs in CLUSTERS[:2]
    for a in ours[:6]
    for b in theirs[6:]
)


def live_version(server, model):
    return server.json("/vector", word=WORD, model=model)["version"]


def test_a_nightly_change_goes_live_and_a_bad_one_does_not(server):
    server.train("nightly")
    first = server.post("/models/nightly/evaluate", files={"file": ("ratings.tsv", RATINGS)}).json()["scores"]
    assert first["ratings.tsv"]["score"] > 0.8
    assert first["ratings.tsv"]["coverage"] == 1

    assert server.train("nightly", planted_texts(CLUSTERS, 1650, seed=1), seed=2)["promoted"]
    (version,) = server.json("/models/nightly@2")["versions"]
    assert version["changes"]["mean_cosine"] > 0.85
    assert version["changes"]["scores"]["ratings.tsv"] == {
        "before": first["ratings.tsv"],
        "after": version["scores"]["ratings.tsv"],
    }

    shuffled = np.random.default_rng(0).permutation(" ".join(TEXTS).split())
    for texts, reason in [
        (TEXTS[:500], "shrank"),
        (planted_texts(CLUSTERS[:2] + planted_clusters(6, seed=1)), "lacks 72"),
        ([" ".join(shuffled)], "On ratings.tsv, the score fell"),
    ]:
        job = server.train("nightly", texts)
        assert job["promoted"] is False
        assert reason in " ".join(job["held_back"]["reasons"])
        assert live_version(server, "nightly") == 2
        version = server.json("/models/nightly")["versions"][0]
        assert (version["was_live"], version["held_back"]) == (False, job["held_back"]["reasons"])

    method, path, body = job["held_back"]["promote_with"].split(" ", 2)
    server.request(
        method, path, content=body, headers={"content-type": "application/json"}
    ).raise_for_status()
    assert live_version(server, "nightly") == 5
    server.put("/models/nightly/live", json={"version": 1}).raise_for_status()
    assert live_version(server, "nightly") == 1

    assert server.post("/models/nightly/evaluate").json()["scores"] == first
    assert server.delete("/models/nightly/evaluate/ratings.tsv").status_code == 204
    problem(server.post("/models/nightly/evaluate"), 422, "bad_evaluation_set")


def test_retention_pins_and_deletion(start_server):
    server = start_server(keep_versions=1)
    assert server.train(promote="never")["promoted"] is False
    problem(server.get("/vector", params={"word": WORD}), 404, "no_live_version")
    server.put("/models/default@1/pin").raise_for_status()
    server.train()
    assert server.train(texts=TEXTS[:100], promote="always")["promoted"]
    server.train(promote="never")
    assert [version["version"] for version in server.json("/models/default")["versions"]] == [4, 3, 1]
    problem(server.get("/vector", params={"word": WORD, "model": "default@2"}), 410, "removed_version")
    problem(server.put("/models/default/live", json={"version": 2}), 410, "removed_version")
    problem(server.delete("/models/default@3"), 409, "version_is_live")
    for name in ("default@1", "default"):
        problem(server.delete(f"/models/{name}"), 409, "version_is_pinned")

    server.delete("/models/default@1/pin").raise_for_status()
    assert (
        server.delete("/models/default@1").status_code == server.delete("/models/default").status_code == 204
    )
    problem(server.get("/vector", params={"word": WORD}), 404, "unknown_model")
    assert server.train()["version"] == 5


def test_training_goes_on_from_a_base(server):
    (new_words,) = planted_clusters(1, seed=1)
    problem(server.submit("continued", base="default@1", dim=16), 422, "invalid_option")
    problem(server.submit("continued", base="default@9"), 404, "unknown_version")
    server.train("continued", planted_texts([new_words, CLUSTERS[0]], 400), base="default")
    assert server.json("/models/continued")["versions"][0]["base"] == "default@1"
    for cluster in (new_words, CLUSTERS[5]):
        assert server.json("/similar", word=cluster[0], model="continued")["results"][0]["word"] in cluster


def test_a_base_s_options_are_checked_without_its_files(server):
    (folder,) = (server.data_dir / "models").glob(server.train("elsewhere")["id"] + "*")
    shutil.rmtree(folder)
    assert "12 in the base" in problem(
        server.submit("other", base="elsewhere", dim=16), 422, "invalid_option"
    )


@pytest.mark.parametrize("kind", ["corrections", "search"])
def test_kept_queries_count_in_the_gate_and_a_set_that_scores_nothing_is_not_kept(server, kind):
    """The words that the queries need are too few for any other rule to miss them."""
    (rare,), path = planted_clusters(1, 30, seed=2), f"/models/{kind}/evaluate"
    server.train(kind, TEXTS + [f"{word} {WORD}" for word in rare] * 3)
    problem(server.post(path, files={"file": ("none.tsv", "a b c d\ne f g h")}), 422, "bad_evaluation_set")
    problem(server.post(path), 422, "bad_evaluation_set")

    def table(*rows):
        return "set.tsv", "\n".join(map("\t".join, rows))

    typed = {f"{word[:3]}{word[2:]}": word for word in rare}
    files = {
        "file": table(("query", "corrected"), *((f"{WORD} {a}", f"{WORD} {b}") for a, b in typed.items()))
    }
    if kind == "search":
        files = {"judgments": table(("query", "id"), *typed.items())}
        files["documents"] = table(("id", "text"), *((word, f"{word} for sale") for word in rare))
    score = server.post(path, files=files).raise_for_status().json()["scores"]["set.tsv"]
    assert (score["kind"], score["score"] > 0.8) == (kind, True)
    (reason,) = server.train(kind)["held_back"]["reasons"]
    assert reason.startswith("On set.tsv, the score fell")


def test_retraining_replaces_a_damaged_live_version(server):
    (folder,) = (server.data_dir / "models").glob(server.train("damaged")["id"] + "*")
    (folder / "counts.npy").unlink()
    assert server.train("damaged")["promoted"]
    assert live_version(server, "damaged") == 2
