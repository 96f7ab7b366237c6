from concurrent.futures import ThreadPoolExecutor

import pytest

from nearword_app.http.body_limits import MOST_LISTED
from tests.support.server import problem


@pytest.fixture(scope="module")
def model(server):
    assert server.post("/models/patched/import?wait=240", content="a 1 0\nb 0 1\nc 1 1").status_code == 200
    return "/models/patched"


@pytest.mark.parametrize("path", ["synonyms/reject", "corrections", "words/protect"])
def test_changes_made_at_once_are_all_kept(server, model, path):
    path, key = f"{model}/{path}", "words" if "words" in path else "pairs"
    old, *new = (f"w{at}" if key == "words" else [f"w{at}", "a"] for at in range(25))
    server.put(path, json={key: [old, new[0]]})
    changes = [{"remove": [old]}, *({"add": [entry, entry]} for entry in new)]
    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(lambda change: server.patch(path, json=change).is_success, changes))
    assert sorted(server.json(path)[key]) == sorted(new)


def test_a_refused_change_leaves_the_list_alone(server, model):
    path, words = f"{model}/words/block", [f"w{at}" for at in range(MOST_LISTED)]
    assert server.patch(path, json={"add": words}).is_success
    problem(server.patch(path, json={"add": ["more"]}), 413, "batch_too_large")
    problem(server.patch(path, json={"add": ["?"], "remove": ["w0"]}), 422, "invalid_request")
    problem(server.patch("/models/absent/words/block", json={"add": ["a"]}), 404, "unknown_model")
    assert server.json(path)["words"] == words
