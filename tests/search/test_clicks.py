import tracemalloc

import numpy as np
import pytest

import nearword
from nearword.corpus.reading.readers import CorpusFile, Reader, ReadOptions
from nearword.model.parts import QueryLog
from nearword.search_logs.reading import Logs
from tests.support.catalogue import RECORDS, TITLES, clicks, write_records

QUICK = {"dim": 12, "epochs": 3, "threads": 1, "device": "cpu"}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return write_records(tmp_path_factory.mktemp("shop") / "products.jsonl", RECORDS)


@pytest.fixture(scope="module")
def model(corpus):
    more = [
        {"query": "fridge", "id": "gone-1", "count": "1,200"},
        *({**click, "query": f"cheap {click['query']}"} for click in clicks()),
    ]
    return nearword.train(corpus, clicks=[*clicks(), *more], **QUICK)


def learnt(model):
    return {pair[:2] for pair in model.synonyms(kind=["clicks"])}


def test_shoppers_words_reach_every_call_marked_by_source(model):
    assert learnt(model) == {("fridge", "refrigerator"), ("sheetrock", "drywall")}
    assert {pair.source for pair in model.synonyms()[:2]} == {"clicks"}
    first, related = model.similar("fridge")[0], model.expand("sheetrock")[0].related[0]
    assert (first.word, first.source, related.word, related.source) == (
        "refrigerator",
        "clicks",
        "drywall",
        "clicks",
    )
    assert "fridge" not in dict(model.similar("refrigerator", 1000, raw=True))


def test_a_word_that_clicked_documents_lack_weighs_less(model):
    weights = {term.text: term.weight for term in model.expand("cheap brass pipe")}
    assert weights["cheap"] < weights["pipe"] / 2


def test_clicks_say_whether_the_rarer_word_should_decide():
    rare = [f"rare{a}{b}" for a in "abcdef" for b in "abcdef"]
    titles, ratios = [*TITLES, *(f"{word} brass kit" for word in rare * 4)], []
    asked = [(word, other) for word in rare for other in ("pipe", "paint", "fan")]
    for wanted in (0, 1):
        log = [{"query": " ".join(pair), "text": f"{pair[wanted]} kit"} for pair in asked]
        log += [{"query": " ".join(pair), "text": " ".join(pair)} for pair in asked]
        first, second = nearword.train(titles, clicks=log, **QUICK).expand("rareaa pipe")
        ratios.append(first.weight / second.weight)
    assert ratios[0] > 1.5 * ratios[1]


def test_ids_that_match_no_document_are_reported(model):
    report = model.stored.origin["corpus"]["clicks"]
    assert (report["rows"], report["unknown_ids"], report["unknown_id_examples"]) == (3001, 1, ["gone-1"])


def test_clicks_may_hold_the_text_and_outlive_a_base_run(model):
    texts = {record["id"]: record["text"] for record in RECORDS}
    by_text = nearword.train(
        TITLES, clicks=({"query": each["query"], "text": texts[each["id"]]} for each in clicks()), **QUICK
    )
    assert (
        learnt(by_text)
        == learnt(nearword.train(TITLES[:500], base=model, epochs=1, device="cpu"))
        == learnt(model)
    )


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([{"query": "a", "id": "none"}], "id_field"),
        ([{"query": "a", "id": "p1", "count": "many"}], "Row 1 of the clicks"),
        ([{"query": "", "id": "p1"}], "No click has a query"),
        ([{"query": "a", "colour": "red"}], "no column for the id"),
    ],
)
def test_bad_clicks_name_the_cause(corpus, rows, cause):
    with pytest.raises(nearword.NearwordError, match=cause):
        nearword.train(corpus, clicks=rows, **QUICK)


def read_log(path, text):
    path.write_text(text)
    return Logs.read([CorpusFile(path, path.name)], [], Reader(), []).queries


def test_a_log_from_a_spreadsheet_keeps_its_counts_and_loses_its_total(tmp_path):
    text = "query,count\nsofa,1.2E+03\nlamp,30\nrug,20\ndesk,1250\nИтого,2500\n"
    assert read_log(tmp_path / "log.csv", text) == {"sofa": 1200, "lamp": 30, "rug": 20, "desk": 1250}


@pytest.mark.parametrize("text", ["", "query,count\n", "query,count\n,3\n,4\n", "count\n3\n4\n"])
def test_a_log_with_no_words_is_refused(tmp_path, text):
    with pytest.raises(nearword.NearwordError, match="query log holds no words"):
        read_log(tmp_path / "log.csv", text)


def read_both(path, data, reader=None):
    path.write_bytes(data)
    files = [CorpusFile(path, path.name)]
    return Logs.read(files, files, reader or Reader(), [])


def test_a_log_counts_searches_and_clicks_count_clicks(tmp_path):
    logs = read_both(tmp_path / "log.csv", b"query,title,searches,clicks\nsofa,Red couch,900,2\n")
    assert (logs.queries, logs.clicks) == ({"sofa": 900}, {("sofa", "Red couch"): 2})


@pytest.mark.parametrize(
    ("written", "named"),
    [("cp1251", "cp1251"), ("utf-16-le", "utf-16-le"), ("utf-8", "cp1251"), ("utf-16", "cp1251")],
)
def test_logs_are_in_the_named_encoding_unless_they_are_unicode(tmp_path, written, named):
    data = ("query,title\n" + "sofa,Red couch\n" * 30_000 + "диван,Софа\n").encode(written)
    logs = read_both(tmp_path / "log.csv", data, Reader(ReadOptions(encoding=named)))
    assert logs.queries["диван"] == logs.clicks["диван", "Софа"] == 1


def test_clicks_do_not_hold_whole_documents_in_memory(tmp_path):
    path = write_records(tmp_path / "log", ({"query": "sofa", "text": f"{n} " * 10_000} for n in range(500)))
    tracemalloc.start()
    try:
        Logs.read([], [CorpusFile(path, path.name)], Reader(), [])
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 2
    finally:
        tracemalloc.stop()


def test_new_clicks_change_only_the_weights_of_words_that_they_ask_for(model):
    def weight_after(query):
        log = [{"query": f"{query} {word}", "text": f"{query} {word}"} for word in ("pipe", "elbow", "fan")]
        later = nearword.train(TITLES[:500], base=model, clicks=log, epochs=1, device="cpu")
        return later.expand("cheap pipe")[0].weight

    before = model.expand("cheap pipe")[0].weight
    assert weight_after("brass") == pytest.approx(before, rel=0.25)
    assert weight_after("cheap") > 1.5 * before


def test_a_completion_sums_the_log_once(model):
    class Counts(np.ndarray):
        def sum(self):
            sums.append(self)
            return np.asarray(self).sum()

    sums, log = [], model.stored.parts[QueryLog]
    watched = nearword.Model(model.stored.plus(log._replace(counts=log.counts.view(Counts))))
    assert watched.complete("c") == model.complete("c")
    assert len(sums) == 1
