import gzip
import json

import pytest

from nearword.corpus.reading.columns import COUNT, DOCUMENT_ID, GRADE, QUERY, QUERY_ID, read_columns
from nearword.errors import InvalidInput
from nearword.limits import Limits
from tests.support.writers import WRITERS, jsonl, sheets, zipped

LOG = {"columns": {"query": QUERY, "count": COUNT}, "required": ["query"]}
CLICKS = {
    "columns": {"query": QUERY, "id": DOCUMENT_ID, "count": COUNT, "text": ["title"]},
    "required": ["query", "id|text"],
}
JUDGMENTS = {
    "columns": {"query": QUERY + QUERY_ID, "id": DOCUMENT_ID, "grade": GRADE},
    "required": ["query", "id", "grade"],
    "headerless": [["query", "id", "grade"], ["query", "", "id", "grade"]],
}


@pytest.fixture
def rows(saved):
    def rows(data, kind, name=""):
        batches = read_columns(saved(data, name=name), limits=Limits(), **kind)
        return [row for batch in batches for row in zip(*batch.values(), strict=True)]

    return rows


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: zipped({"clicks": data})])
def test_columns_go_by_any_of_their_names_in_any_format(rows, write, pack):
    records = [
        {"id": 1, "SKU": 101, "searchTerm": 'red, 2" <b>', "Clicks": 3.0},
        {"id": 2, "SKU": 102.0, "searchTerm": "#10 screw", "Clicks": None},
    ]
    found = rows(pack(write(records)), CLICKS)
    assert [row[:2] for row in found] == [('red, 2" <b>', "101"), ("#10 screw", "102")]
    assert (float(found[0][2]), found[1][2:]) == (3, ("", ""))


QUERIES = ["red shoes, size 7", "search", '"half a quotation', "a,b", "12"]


@pytest.mark.parametrize(
    "data",
    [
        "\n".join(QUERIES),
        "\ufeffQuery\r\n" + "\r\n\r\n".join(QUERIES),
        json.dumps(QUERIES),
        json.dumps({"queries": QUERIES}),
        jsonl({"q": query} for query in QUERIES),
        sheets(log=[["Search term"], *([query] for query in QUERIES)], notes=[["remark"], ["none"]]),
    ],
    ids=range(6),
)
def test_a_log_of_lines(rows, data):
    assert rows(data, LOG) == [(query, "") for query in QUERIES]


@pytest.mark.parametrize(
    "data",
    ["shoes\t5\nq\t2", "shoes,5\nq,2\n", "Last week\n\ncount;query\n5;shoes\n;\n2;q", "q, n\nshoes, 5\nq, 2"],
)
def test_a_log_with_counts(rows, data):
    assert rows(data, LOG) == [("shoes", "5"), ("q", "2")]


def test_lines_that_all_hold_a_comma_are_whole_queries(rows):
    assert rows("paris, france\nrome, italy", LOG) == [("paris, france", ""), ("rome, italy", "")]


@pytest.mark.parametrize(
    "data",
    [
        "query-id\tcorpus-id\tscore\n1\tMED-10\t2\n12\tMED-7\t0\n",
        "1 0 MED-10 2\n12 0 MED-7 0\n",
        " 1  Q0 MED-10  2 \r\n12  Q0 MED-7   0 \r\n",
        "1,MED-10,2\n12,MED-7,0",
        "query, sku, relevance\n1, MED-10, 2\n12, MED-7, 0",
    ],
)
def test_judgments_as_they_are_published(rows, data):
    assert rows(data, JUDGMENTS) == [("1", "MED-10", "2"), ("12", "MED-7", "0")]


def test_a_first_click_is_no_header(rows):
    assert [row[:2] for row in rows("shoes,A7\nred hat,B12", CLICKS)] == [("shoes", "A7"), ("red hat", "B12")]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (
            "query,page\nshoes,7",
            r"no column for the id or the text\. Its columns are 'query', 'page'\..*'sku'",
        ),
        ('{"typed": "shoes", "id": 7}', "no column for the query.*'typed', 'id'"),
        ("shoes\nhats\nsocks", "no column for the"),
        ("query,id\nshoes,7\nred, hat,8", "3 cells on line 3"),
    ],
)
def test_errors_name_the_file_and_its_columns(rows, data, cause):
    with pytest.raises(InvalidInput, match=f"^clicks has .*{cause}"):
        rows(data, CLICKS, name="clicks")


def test_a_long_file_comes_in_batches(saved):
    files = saved("query,sku\n" + "red shoes,101\n" * 200_000)
    sizes = [batch["id"].count("101") for batch in read_columns(files, limits=Limits(), **CLICKS)]
    assert sum(sizes) == 200_000 and max(sizes) < 50_000


@pytest.mark.parametrize("wrapper", [{"count": 2}, {"id": 1, "next": "https://shop.example/log?page=2"}])
def test_a_page_of_results_is_not_taken_for_a_record(rows, wrapper):
    data = json.dumps(wrapper | {"results": [{"query": "sofa", "id": 7}, {"query": "rug", "id": 8}]})
    assert rows(data, LOG) == [("sofa", ""), ("rug", "")]
    assert [row[:2] for row in rows(data, CLICKS)] == [("sofa", "7"), ("rug", "8")]


def test_a_lone_record_is_not_taken_for_a_wrapper(rows):
    assert rows(json.dumps({"Query": "rug", "count": 2, "shown": ["wool rug", "mat"]}), LOG) == [("rug", "2")]
