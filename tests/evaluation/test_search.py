import ir_measures
import pytest

import nearword
from nearword.corpus.reading.readers import CorpusFile, Reader
from nearword.evaluation.search import judged, runs
from nearword.evaluation.search_sets import read_search_set
from tests.support.catalogue import RECORDS, judgments, shop, write_records
from tests.support.writers import WRITERS

ROWS = [row | {"grade": 1 + at % 3} for at, row in enumerate(judgments())]
QUERY_IDS = {
    query: str(number) for number, query in enumerate(dict.fromkeys(row["query"] for row in ROWS), 1)
}


@pytest.fixture(scope="module")
def scored():
    return nearword.evaluate(shop(), judgments=ROWS, documents=RECORDS)


def test_the_figures_agree_with_a_public_scorer(scored):
    documents = {record["id"]: record["text"] for record in RECORDS}
    grades = judged([list(row.values()) for row in ROWS], documents, 1024)
    done = list(runs(shop(), list(grades), documents))
    for method, ours in scored["methods"].items():
        run = {each.query: {id: -rank for rank, id in enumerate(each.rankings[method])} for each in done}
        theirs = ir_measures.calc_aggregate([ir_measures.nDCG @ 10, ir_measures.R @ 100], grades, run)
        assert ours["ndcg_at_10"] == pytest.approx(theirs[ir_measures.nDCG @ 10], abs=1e-4)
        assert ours["recall_at_100"] == pytest.approx(theirs[ir_measures.R @ 100], abs=1e-4)


def test_a_gain_comes_with_its_interval_and_its_queries(scored):
    low, high = scored["methods"]["expand"]["gain_interval"]
    assert 0 < low < scored["methods"]["expand"]["gain"] < high
    assert scored["won"][0]["corrected"] != scored["won"][0]["query"]
    assert (scored["used"], scored["score"]) == (len(QUERY_IDS), scored["methods"]["expand"]["ndcg_at_10"])


def test_beir_and_trec_give_the_same(scored, tmp_path):
    (tmp_path / "qrels").mkdir()
    write_records(
        tmp_path / "corpus.jsonl",
        ({"_id": each["id"], "title": "", "text": each["text"]} for each in RECORDS),
    )
    write_records(tmp_path / "queries.jsonl", ({"_id": id, "text": query} for query, id in QUERY_IDS.items()))
    lines = [(QUERY_IDS[row["query"]], row["id"], str(row["grade"])) for row in ROWS]
    (tmp_path / "qrels/test.tsv").write_text(
        "\n".join(map("\t".join, [("query-id", "corpus-id", "score"), *lines]))
    )
    assert nearword.evaluate(shop(), tmp_path) == scored
    assert nearword.evaluate(shop(), tmp_path, judgments=ROWS[:1])["total"] == 1
    with pytest.raises(nearword.NearwordError, match="goes with a folder"):
        nearword.evaluate(shop(), tmp_path / "qrels/test.tsv", judgments=ROWS)

    (tmp_path / "qrels.txt").write_text("".join(f"{query} 0 {id} {grade}\n" for query, id, grade in lines))
    topics = (
        f"<top>\n<num> Number: {id}\n<title> {query}\n<desc> More.\n</top>\n"
        for query, id in QUERY_IDS.items()
    )
    (tmp_path / "topics").write_text("".join(topics))
    assert (
        nearword.evaluate(
            shop(), judgments=tmp_path / "qrels.txt", queries=tmp_path / "topics", documents=RECORDS
        )
        == scored
    )


def test_clicks_serve_as_judgments_and_no_hits_are_counted():
    rows = [{"query": "laddre", "id": "p2"}, {"query": "laddre", "id": "p2"}]
    methods = nearword.evaluate(shop(), judgments=rows, documents=RECORDS)["methods"]
    assert (methods["plain"]["no_hits"], methods["expand"]["no_hits"]) == (1, 0)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"documents": []}, "Send both"),
        ({"documents": [{"text": "no id here"}]}, "has no id"),
        ({"judgments": [{"query": "a", "id": "7", "grade": 1}]}, "Check `id_field`"),
        ({"judgments": [{"query": "a", "id": "p1", "grade": "fine"}]}, "Judgment 1 has 'fine'"),
        ({"judgments": [{"query-id": "5", "id": "p1", "grade": 1}]}, "no file of `queries`"),
    ],
)
def test_bad_sets_name_the_cause(given, cause):
    with pytest.raises(nearword.NearwordError, match=cause):
        nearword.evaluate(shop(), **{"judgments": ROWS, "documents": RECORDS} | given)


def test_whole_query_corrections(tmp_path):
    (path := tmp_path / "fixes.csv").write_text(
        "query,corrected\nshower facet,Shower Faucets\nbrass pipe,brass elbow\n"
    )
    assert nearword.evaluate(shop(), path) == {
        "kind": "corrections",
        "score": 0.5,
        "used": 2,
        "total": 2,
        "coverage": 1,
    }


@pytest.mark.parametrize(
    ("count", "grade"),
    [
        ("1200", 11),
        ("1,200", 11),
        ("1.200", 11),
        ("1 200", 11),
        ("1.2E+03", 11),
        ("", 1),
        ("0", 0),
        ("0.500", 0),
    ],
)
def test_a_count_of_clicks_is_read_as_a_spreadsheet_writes_it(tmp_path, count, grade):
    (clicks := tmp_path / "clicks.csv").write_text(f'query,id,count\nladder,p1,"{count}"\nstool,p2,3\n')
    files = (
        [CorpusFile(path, path.name)] for path in (clicks, write_records(tmp_path / "all.jsonl", RECORDS))
    )
    assert read_search_set(*files, [], Reader())["rows"] == [["ladder", "p1", grade], ["stool", "p2", 2]]


def judged_rows(folder, data):
    (folder / "judgments").write_bytes(data)
    files = (folder / "judgments", write_records(folder / "all.jsonl", RECORDS[:5]))
    return read_search_set(*([CorpusFile(path, path.name)] for path in files), [], Reader())["rows"]


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize("column", ["label", "relevant", "clicks"])
@pytest.mark.parametrize(("yes", "no"), [(True, False), ("TRUE", "FALSE"), ("Yes", "no")])
def test_a_judgment_may_be_yes_or_no(tmp_path, write, column, yes, no):
    data = write([{"query": "ladder", "id": "p1", column: yes}, {"query": "ladder", "id": "p2", column: no}])
    assert judged_rows(tmp_path, data) == [["ladder", "p1", 1], ["ladder", "p2", 0]]


def test_clicks_are_graded_by_clicks_and_not_by_searches(tmp_path):
    data = b"query,id,searches,clicks\nladder,p1,900,2\nladder,p2,900,0\n"
    assert judged_rows(tmp_path, data) == [["ladder", "p1", 2], ["ladder", "p2", 0]]


def test_records_in_python_may_have_long_integer_ids():
    documents = [{"id": 2**70 + at, "text": text} for at, text in enumerate(["tall ladder", "brass pipe"])]
    found = nearword.evaluate(shop(), judgments=[{"query": "ladder", "id": 2**70}], documents=documents)
    assert found["score"] == 1


@pytest.mark.parametrize("queries", ["id,text\n1,диван\n", "<top><num>1<title>диван</top>"])
def test_a_search_set_in_another_encoding(tmp_path, queries):
    parts = {"judgments": "qid,id\n1,д7\n", "documents": "id,text\nд7,синий диван\n", "queries": queries}
    for name, text in parts.items():
        (tmp_path / name).write_text(text, "cp1251")
    found = nearword.evaluate(shop(), **{name: tmp_path / name for name in parts}, encoding="cp1251")
    assert found["methods"]["plain"]["ndcg_at_10"] == 1


def test_a_quoted_query_holds_no_secret():
    query = "laddre ann@example.com 4111 1111 1111 1111"
    rows = [{"query": query, "id": each["id"]} for each in RECORDS if "ladder" in each["text"].lower()]
    (won,) = nearword.evaluate(shop(), judgments=rows, documents=RECORDS)["won"]
    assert won["query"] == won["corrected"] == "laddre [secret] [secret]"
