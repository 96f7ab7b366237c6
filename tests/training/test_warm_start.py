from dataclasses import replace

import numpy as np
import pytest

from nearword.errors import InvalidInput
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


def test_a_base_of_final_vectors_is_refused():
    with pytest.raises(InvalidInput, match="final vectors"):
        train_model(TEXTS, replace(train_model(TEXTS, dim=12, epochs=1).stored, trained=None))
