import numpy as np
import pytest
from sklearn.decomposition import PCA

from tests.support.planted import CLUSTERS
from tests.support.server import problem

WORDS = [word for cluster in CLUSTERS for word in cluster]


def places(reply):
    return np.array([[point["x"], point["y"]] for point in reply["points"]])


@pytest.mark.parametrize("words", [WORDS[::40], WORDS[::5], [*WORDS, WORDS[0], WORDS[1] + "s"]])
def test_agrees_with_scikit_learn_up_to_sign(server, words):
    vectors = [item["vector"] for item in server.post("/vector", json={"words": words}).json()["items"]]
    pca = PCA(2, svd_solver="full")
    expected = pca.fit_transform(vectors)
    reply = server.json("/projection", word=words)
    assert [point["word"] for point in reply["points"]] == words
    found = places(reply)
    np.testing.assert_allclose(found * np.sign((found * expected).sum(axis=0)), expected, atol=1e-5)
    np.testing.assert_allclose(reply["explained"], pca.explained_variance_ratio_, atol=1e-5)


def test_too_few_words_for_a_plane(server):
    for words in (WORDS[:1], WORDS[:1] * 3):
        assert not places(server.json("/projection", word=words)).any()
    (x, y), (other_x, other_y) = places(server.json("/projection", word=[WORDS[0], WORDS[-1]]))
    cosine = server.json("/similarity", a=WORDS[0], b=WORDS[-1])["score"]
    assert (other_x - x, y, other_y) == pytest.approx((np.sqrt(2 - 2 * cosine), 0, 0), abs=1e-5)


def test_refusals(server):
    problem(server.get("/projection"), 422, "invalid_request")
    assert "ыыыы" in problem(
        server.get("/projection", params={"word": [WORDS[0], "ыыыы"]}), 404, "unknown_word"
    )
    problem(server.get("/projection", params={"word": WORDS[:1] * 1001}), 413, "batch_too_large")
