import random

import pytest

from nearword.corpus.encoding import blocks, segments
from nearword.corpus.encoding.prepare import prepare_corpus
from nearword.limits import Limits
from nearword.options import Options
from nearword.progress import no_progress
from tests.support.planted import CLUSTERS, TEXTS, purity, train_model

ERROR = "Upstream timed out"


def prepared(folder, texts, **options):
    corpus = prepare_corpus(["\n".join(texts).encode()], Options(**options), folder, Limits(), no_progress)[0]
    return corpus, dict(zip(corpus.words, corpus.counts.tolist(), strict=True))


@pytest.mark.parametrize("order", ["last", "mixed", "first"])
def test_an_error_line_counts_little_and_changes_nothing_else(tmp_path, monkeypatch, order):
    clean, clean_counts = prepared(tmp_path, TEXTS)
    monkeypatch.setattr(blocks, "_BLOCK_BYTES", 5000)
    monkeypatch.setattr(segments, "_SEGMENT_STRINGS", 90)
    texts = [*TEXTS, *[ERROR] * 30_000][:: -1 if order == "first" else 1]
    if order == "mixed":
        random.Random(0).shuffle(texts)
    corpus, counts = prepared(tmp_path, texts)
    kept = counts["upstream"]
    assert 5 <= kept <= {"last": 20, "mixed": 200, "first": 510}[order]
    assert counts == clean_counts | dict.fromkeys(ERROR.lower().split(), kept)
    assert (corpus.tokens, corpus.min_count) == (clean.tokens + 3 * kept, clean.min_count)
    summary = corpus.summary()
    assert (summary["documents"], summary["tokens"]) == (31_500, 108_000)
    assert summary["skipped"] == {"repeated_document": 30_000 - kept}
    assert summary["repeats"] == {
        "distinct_tokens": 18_003,
        "most_copies": 30_000,
        "sample": ERROR.lower().split(),
    }


def test_a_common_query_stays_commoner_and_no_word_is_lost(tmp_path):
    queries = ["refund"] * 5000 + ["refnud"] * 40
    counts = prepared(tmp_path, TEXTS + queries)[1]
    assert counts["refund"] > counts["refnud"] >= 5
    assert "refnud" in prepared(tmp_path, TEXTS + queries, min_count=40)[1]


@pytest.mark.parametrize(
    "options", [{"items": True, "tokenizer": "whitespace"}, {"boundaries": "concatenate"}]
)
def test_baskets_and_lines_that_run_on_keep_every_copy(tmp_path, options):
    assert prepared(tmp_path, [*TEXTS, *["bread butter"] * 3000], **options)[1]["bread"] == 3000


@pytest.mark.parametrize("copies", [100, 5000])
def test_a_few_sentences_that_are_repeated_still_train(copies):
    sentences = [" ".join(cluster[:6]) for cluster in CLUSTERS[:4]]
    model = train_model(sentences * copies, threads=1)
    assert model.stored.counts.min() >= 100
    assert purity(model, [sentence.split() for sentence in sentences], raw=True) > 0.9
