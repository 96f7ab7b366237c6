import pytest

from tests.support.server import problem
from tests.support.shop import LOG, RECURRING

PATH = "/models/shop/synonyms"


@pytest.fixture(scope="module", autouse=True)
def shop(server):
    server.train("shop", LOG, threads=1)


def rules(server, path=PATH, **params):
    response = server.get(path, params=params)
    assert response.headers["content-type"] == "text/plain; charset=utf-8", response.text
    found = {
        word: others.split(", ")
        for word, others in (line.split(" => ") for line in response.text.splitlines())
    }
    assert all(others[0] == word for word, others in found.items())
    return {word: others[1:] for word, others in found.items()}


def test_by_default_rules_hold_misspellings_and_forms_only(server):
    found = rules(server)
    assert rules(server, kind="misspellings") == {typo: [meant] for typo, meant in RECURRING.items()}
    assert found == rules(server, kind="misspellings") | rules(server, kind="forms")
    assert (found["keyboard"], found["keyboards"], found["кошки"]) == (["keyboards"], ["keyboard"], ["кошка"])
    assert set(found["학교는"]) == {"학교", "학교를"}
    assert not {"black", "white", "rtx4060"} & found.keys()


def test_related_words_are_asked_for(server):
    found = rules(server, kind="related", k=20)
    assert "white" in found["black"]
    assert "shirts" not in found["shirt"]
    assert not {word for others in found.values() for word in others} & {*RECURRING, "the", "and"}
    assert "the" in rules(server, kind="related", k=20, stop_words="parcel")


def test_filters(server):
    def pairs(**params):
        found = rules(server, **{"kind": "related", "k": 20, "min_score": 0} | params)
        return {(word, other) for word, others in found.items() for other in others}

    mutual = pairs()
    assert {("black", "white"), ("white", "black")} < mutual < pairs(mutual=False)
    assert set() < pairs(min_score=0.9) < mutual
    assert {len(others) for others in rules(server, kind="related", k=2).values()} - {1} == {2}
    assert rules(server, min_count=100) == rules(server, kind="forms")
    assert list(rules(server, limit=3).items()) == list(rules(server).items())[:3]


def test_lists_overrule_the_model_and_outlive_retraining(server):
    path = "/models/listed/synonyms"
    server.train("listed", LOG, threads=1)
    accept = {"pairs": [["Laptop", "notebook pc"], ["x,b", "#c=>d\\"], ["tv", "telly"]]}
    assert server.put(f"{path}/accept", json=accept).json() == accept
    server.put(f"{path}/reject", json={"pairs": [["Shirts", "shirt"], ["telly", "tv"]]})
    assert server.train("listed", LOG, threads=1, promote="always")["version"] == 2
    found = rules(server, path)
    assert found["Laptop"] == ["notebook pc", "laptops"]
    assert found["x\\,b"] == ["\\#c\\=>d\\\\"]
    assert not {"shirt", "shirts", "tv", "laptop"} & found.keys()
    assert server.json(f"{path}/accept") == accept


def test_bad_lists(server):
    for pair in (["a\nb => c", "d"], ["", "d"], ["?!", "d"], ["a"]):
        assert "pairs.0" in problem(
            server.put(f"{PATH}/accept", json={"pairs": [pair]}), 422, "invalid_request"
        )
    problem(server.put("/models/absent/synonyms/reject", json={"pairs": []}), 404, "unknown_model")
    assert server.json(f"{PATH}/accept") == {"pairs": []}
