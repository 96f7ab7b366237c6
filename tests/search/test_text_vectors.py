import numpy as np
import pytest

import nearword
from tests.support.catalogue import TITLES, shop
from tests.support.shop import LOG

ENGLISH, MULTILINGUAL = (
    "sentence-transformers/all-MiniLM-L6-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
)
QUICK = {"dim": 32, "epochs": 5, "threads": 1, "device": "cpu"}


def best(model, query, texts):
    return texts[int((model.embed(texts) @ model.embed([query])[0]).argmax())]


def test_a_query_finds_its_document():
    assert shop().embed(["a"]).shape == (1, 256)
    assert {"kohler", "chrome", "valve"} <= set(best(shop(), "kohler chrme valve", TITLES).lower().split())
    assert best(shop(), "dcd771", TITLES) == "DeWalt DCD-771 drill"
    assert best(shop(), "hibiscus", TITLES) == "potted hibiscus"
    assert best(shop(), "XK-9000", ["drill xk-9001", "drill xk9000", "drill"]) == "drill xk9000"


def test_no_text_fails_a_batch_or_depends_on_it():
    texts = [
        "brass pipe",
        "brass щщщщ",
        "xk-9000",
        "?!",
        " ",
        "a" + "\u0301" * 120_000,
        "\ud800",
        "x\ny gardening",
    ]
    vectors, known, _ = shop().tables.embedder.embed(texts)
    assert known[:5].tolist() == [1, 0.5, 0, 0, 0]
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    np.testing.assert_array_equal(vectors, np.vstack([shop().embed([text]) for text in texts]))
    with pytest.raises(nearword.NearwordError, match=r"`input\[0\]`, `input\[2\]`"):
        shop().embed(["", "pipe", ""])


def test_an_import_reads_whole_texts_as_words_and_single_words_exactly(tmp_path):
    (tmp_path / "small.vec").write_text("4 2\nred 1 0\ncar 0 1\nU.S. 1 1\nLondon -1 1\n")
    model = nearword.load(tmp_path / "small.vec")
    np.testing.assert_array_equal(model.embed(["Red (car)"]), model.embed(["red car"]))
    assert [term.resolved for term in model.expand("Red (car) U.S. london,")] == [
        "red",
        "car",
        "U.S.",
        "London",
    ]
    with pytest.raises(nearword.NearwordError):
        model.vector("Red", resolve="exact")


def test_a_teacher_makes_common_words_known(monkeypatch):
    monkeypatch.setattr("nearword.teacher._LANGUAGE_WORDS", 7000)
    phases = set()
    model = nearword.train(
        TITLES[::3], teacher=ENGLISH, progress=lambda phase, done, **_: phases.add(phase), **QUICK
    )
    assert "teaching" in phases and model.stored.text_dim == 384
    first, related = model.similar("couch")[0], model.expand("couch")[0].related[0]
    assert (first.word, first.source, related.word, related.source) == ("sofa", "teacher", "sofa", "teacher")
    assert best(model, "couch", TITLES).endswith("sofa")
    assert "couch" not in str(model.similar("sofa", 1000, raw=True) + model.complete("cou"))


def test_a_multilingual_teacher(monkeypatch):
    monkeypatch.setattr("nearword.text.languages.Languages.commonest", lambda *_: ["щенок", "승용차"])
    model = nearword.train(LOG[:210], teacher=MULTILINGUAL, **QUICK)
    assert model.similar("щенок")[0].word.startswith("собак")
    assert model.similar("승용차")[0].word.startswith("자동차")


def test_a_missing_teacher_fails_before_the_corpus_is_read(tmp_path, monkeypatch):
    corpus = (pytest.fail("it was read") if at else "first" for at in range(2))
    with pytest.raises(nearword.NearwordError, match="name its folder"):
        nearword.train(corpus, teacher=str(tmp_path), **QUICK)
    monkeypatch.setattr("nearword.teacher.find_spec", lambda _: None)
    with pytest.raises(nearword.NearwordError, match=r"nearword\[teacher\]"):
        nearword.train(TITLES, teacher=ENGLISH, **QUICK)
