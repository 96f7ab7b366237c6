import numpy as np
import pytest

import nearword
from nearword.corpus.reading.readers import Reader
from nearword.errors import InvalidInput, TooLarge
from nearword.learning import learn
from nearword.limits import Limits, usable_memory
from nearword.options import Options
from nearword.training.warm_start import base_bytes
from tests.support.catalogue import RECORDS, TITLES, clicks, write_records
from tests.support.planted import CLUSTERS, TEXTS, planted_clusters, planted_texts, purity, train_model

NEW_CLUSTERS = planted_clusters(2, seed=1)
NEW_TEXTS = planted_texts([*NEW_CLUSTERS, *CLUSTERS[:2]], 600)


@pytest.mark.parametrize(
    "options", [{}, {"algorithm": "cbow"}, {"algorithm": "fasttext-cbow", "combine": "sum"}]
)
def test_going_on_learns_new_words_and_keeps_the_old(options):
    base = train_model(TEXTS, dim=12, **options)
    model = train_model(NEW_TEXTS, base.stored)
    assert purity(model, CLUSTERS + NEW_CLUSTERS) > 0.95
    assert model.stored.counts.sum() == model.stored.origin["tokens_learnt"] == 12 * (1500 + 600)
    assert list(model.stored.counts) == sorted(model.stored.counts, reverse=True)
    assert options.items() <= model.stored.origin["options"].items()


def test_going_on_starts_exactly_where_the_base_stopped():
    base = train_model(TEXTS, dim=12, whiten=True, vectors="both")
    model = train_model(TEXTS, base.stored, lr=1e-9, epochs=1)
    for word in (CLUSTERS[0][0], CLUSTERS[3][5], CLUSTERS[0][0] + "s"):
        before, after = (m.vector(word, normalize=False, resolve="subword") for m in (base, model))
        np.testing.assert_allclose(after, before, atol=1e-3)


@pytest.mark.parametrize(
    "options", [{"dim": 16}, {"max_n": 9}, {"algorithm": "cbow"}, {"tokenizer": "whitespace"}]
)
def test_what_the_base_fixes_cannot_change(options):
    with pytest.raises(InvalidInput, match="base model"):
        train_model(TEXTS, train_model(TEXTS, dim=12, epochs=1).stored, **options)


@pytest.fixture(scope="module")
def shop():
    """Large enough for a `min_count` of 2."""
    return train_model(TITLES + planted_texts(CLUSTERS, 3000), dim=12, epochs=3, threads=1)


def after(model, *days, **options):
    for day in days:
        model = train_model(day, model.stored, **{"epochs": 1, "sample": 0, "threads": 1} | options)
    return model


def test_a_small_day_makes_no_word_of_a_typo_or_an_order_id(shop):
    day = ["my refrigertor broke", "a cordles drill", *(f"kitchen faucet order zx{at}" for at in range(50))]
    model = after(shop, day)
    assert set(model.stored.words) - set(shop.stored.words) == {"order"}
    assert model.expand("cordles refrigertor").corrected == "cordless refrigerator"
    report = model.stored.origin
    assert (report["options"]["min_count"], report["corpus"]["vocabulary"]) == (2, len(model.stored.words))
    assert "zx7" in after(shop, day, min_count=1).stored.words


def test_a_word_that_recurs_across_days_gets_in_at_last(shop):
    first = after(shop, ["a cordless jigsaw"])
    assert {"jigsaw", "hibiscus"}.isdisjoint(first.stored.words)
    stored = after(first, ["chrome valve"], ["brushless jigsaw", "outdoor hibiscus"]).stored
    assert list(stored.counts[stored.words.find_all(["jigsaw", "hibiscus"])]) == [2, 2]


def test_a_new_word_without_a_neighbour_waits_for_one(shop):
    model = after(shop, ["jigsaw"] * 3 + TITLES[:20])
    assert "jigsaw" not in model.stored.words
    stored = after(model, ["cordless jigsaw"]).stored
    assert stored.counts[stored.words.find("jigsaw")] == 4


def test_a_chain_stops_growing_and_keeps_the_words_that_matter(shop):
    model, sizes = after(shop, [f"cordless jigsaw {title}" for title in TITLES[:30]]), []
    for day in range(10):
        model = after(model, [f"order {'abcdefghij'[day] * 6}{at} valve" for at in range(20)] * 2)
        sizes.append((len(model.stored.words), len(model.stored.ngrams.buckets)))
    assert sizes[5] < sizes[6] and sizes[6][0] == sizes[9][0] and sizes[9][1] < sizes[6][1] + 20
    assert {"jigsaw", *shop.stored.words} <= set(model.stored.words)
    assert "aaaaaa1" not in model.stored.words
    assert "aaaaaa1" in after(model, ["order aaaaaa1"]).stored.words


def test_limits_count_the_base_too(shop, tmp_path):
    def learn_within(base, size=2**30, **limits):
        reader = Reader(limits=Limits(memory_share=size / usable_memory(), **limits))
        texts = reader.texts([*TITLES[:3], "cordless jigsaw jigsaw"])
        return learn(reader, texts, Options(dim=12, device="cpu"), tmp_path, base)

    size, words = base_bytes(shop.stored.units, shop.stored.ngrams), len(shop.stored.words)
    learn_within(None, size / 2, vocabulary=words)
    for limits in ({"size": size / 2}, {"size": size + 100}, {"vocabulary": words}):
        with pytest.raises(TooLarge, match="base"):
            learn_within(shop.stored, **limits)


@pytest.mark.parametrize("header", [True, False], ids=["word2vec", "glove"])
@pytest.mark.parametrize("tokenizer", [None, "whitespace"])
def test_an_import_s_words_are_known_and_not_offered(tmp_path, header, tokenizer):
    """The file has words for what the shop calls a sofa, and one that is nearer than `ceiling` to a typo."""
    theirs = train_model([*TITLES, *(title.replace("sofa", "couch") for title in TITLES)], dim=12, threads=1)
    vectors = {word: 50 * theirs.vector(word) for word in ("couch", *theirs.stored.words)}
    vectors = {"calling": -vectors["paint"], "Settee": vectors["couch"], **vectors}
    lines = [f"{len(vectors)} 12"] * header + [
        " ".join([word, *map(str, row)]) for word, row in vectors.items()
    ]
    (tmp_path / "theirs.txt").write_text("\n".join(lines))
    texts = [title.lower() for title in TITLES]
    model = train_model(texts, nearword.load(tmp_path / "theirs.txt").stored, tokenizer=tokenizer, threads=1)

    for each in (model, after(model, texts[:50])):
        stored, settee = each.stored, "Settee" if tokenizer else "settee"
        assert set(stored.words[stored.held :]) >= {"calling", "couch", settee}
        assert not stored.counts[stored.held :].any()
        assert each.expand("celling fan").corrected == "ceiling fan"
        assert each.similar(settee, 1)[0].word in ("sofa", "loveseat", "ottoman", "chair")
        assert "couch" not in dict(each.similar("sofa", 1000)) | dict(each.similar("sofa", 1000, raw=True))
    assert model.stored.origin["tokens_learnt"] == model.stored.counts.sum()


def test_a_shopper_s_word_stays_known_and_is_offered_once_a_document_holds_it(tmp_path):
    corpus = write_records(tmp_path / "products.jsonl", RECORDS)
    base = nearword.train(corpus, clicks=clicks(), dim=12, epochs=3, threads=1, device="cpu")
    model = after(base, TITLES[:50], ["stainless fridge"])
    stored = model.stored
    assert list(stored.counts[stored.words.find_all(["fridge", "sheetrock"])]) == [1, 0]
    assert stored.words[stored.held :] == ["sheetrock"]
    assert model.similar("sheetrock")[0].word == "drywall"
