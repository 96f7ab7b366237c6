from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nearword.errors import InvalidInput
from nearword.evaluation.sets import read_evaluation_set

SIMILARITY = {
    "plain": "car\tnew york\t7.5\ncat\tdog\t3",
    "Excel": "\ufeffWord 1,Word 2,Human (mean)\r\ncar,new york,7.5\r\n\r\n,,\r\ncat,dog,3\r\n",
    "title and header": "Our ratings\n\nfirst;second;rating\ncar;new york;7,5\ncat; dog ;3;\n",
    "title": "Our ratings\ncar,new york,7.5\ncat,dog,3",
    "spaces": '# a comment\ncar "new york"   7.5\ncat dog 3',
    "rating first": "rating,first,second\n７.５,car,new\u00a0york\n3,cat,dog",
    "Russian header": "слово 1;слово 2;оценка\ncar;new york;7,5\ncat;dog;3",
    "pandas": ",word1,word2,similarity\n0,car,new york,7.5\n1,cat,dog,3\n2,,,\n",
    "pandas in Germany": ";word1;word2;similarity\n0;car;new york;7,5\n1;cat;dog;3,0\n",
    "pandas without a header": "0,car,new york,7.5\n1,cat,dog,3\n",
    "as SimLex-999": "word1\tword2\tPOS\tSimLex999\tconc(w1)\ncar\tnew york\tN\t7.5\t4\ncat\tdog\tN\t3\t5",
    "as SimVerb": "car\tnew york\tV\t7.5\tNONE\ncat\tdog\tV\t3\tCOHYPONYMS",
    "as vecto's SimVerb": ",similarity,word1,word2,relation\n0,7.5,car,new york,none\n1,3,cat,dog,synonyms",
    "as WS353's set1": "Word 1,Word 2,Human (mean),1,2\ncar,new york,7.5,7,8\ncat,dog,3,2,4",
}


def read(text, kind=None):
    return read_evaluation_set(text.encode() if isinstance(text, str) else text, "pairs", kind)


@pytest.mark.parametrize("form", SIMILARITY)
def test_similarity_as_it_is_published_and_saved(form):
    expected = {"kind": "similarity", "rows": [["car", "new york", 7.5], ["cat", "dog", 3]]}
    assert read(SIMILARITY[form]) == read(SIMILARITY[form].lstrip("\ufeff").encode("utf-16")) == expected


@pytest.mark.parametrize(
    "text",
    [
        ": family\nman woman king queen\n: size\nbig bigger old older",
        ",type,word1,word2,word3,target\n0,0,man ,woman,king,queen\n1,JJ,big,bigger,old,older",
        "a,b,c,d\nman,woman,king,queen\nbig,bigger,old,older",
    ],
)
def test_analogies(text):
    rows = [["man", "woman", "king", "queen"], ["big", "bigger", "old", "older"]]
    assert read(text) == {"kind": "analogy", "rows": rows}


@pytest.mark.parametrize(
    "text",
    ["teh the", "Typo,Correct\nteh,the\n", "word,misspelling\nthe,teh\n", ",wrong,right,n\n0,teh,the,5"],
)
def test_a_typo_files_header_is_no_row(text):
    assert read(text) == {"kind": "typos", "rows": [["teh", "the"]]}


def test_whole_queries_keep_their_cells():
    rows = [
        ["1 1/4 pvcsch 80", "1 1/4 pvc sch 80"],
        ['" Ты где, а?', "Ты где а"],
        ["# 10 scerw", "#10 screw"],
        ["2x4", "24"],
        ['½, 3; pipe 12"', "½ … pipe"],
    ]
    text = "\n".join(map("\t".join, [["query", "corrected"], *rows]))
    assert read(text) == {"kind": "corrections", "rows": rows}


@pytest.mark.parametrize(
    "text",
    [
        "query, sku, relevance\nshoes, boot, 2\nhat, cap, 1",
        "id,product_uid,product_title,search_term,relevance\n2,100001,Angle,angle bracket,3",
        "query-id\tcorpus-id\tscore\nPLAIN-2\tMED-10\t2",
        "1 0 MED-10 2\n1 0 MED-7 0",
        "q1 Q0 doc-a 1\nq2 Q0 doc-b 0",
        "red shoes\tA7\t2\nhat\tB9\t1",
    ],
)
def test_judgments_are_never_taken_for_similarity(text):
    with pytest.raises(InvalidInput, match="`judgments`, with the `documents`"):
        read(text)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("a b 1\nc d 2\ne f high\n", "line 3"),
        ("x,y,rating\na,b,\nc,d,1\ne,f,2", "line 2"),
        *((f"{first}\nc,d,1\ne,f,2", "line 1") for first in ["a,b", "a", "a,b,high", "a b 3", "a,,3"]),
        ("k l m n o p q\nd e f g\nh i j k", "line 1"),
        ("a b c\nd e f g\nh i j k", "line 1"),
        ("a,b,1,2\nc,d,5,1", "several columns of numbers"),
        ("word1,word2\na,b", "no line holds"),
        (",category,word\n0,illness,acne", "no line holds"),
        ("", "no line holds"),
        ("word1,word2,rating\n", "no rows"),
        (b"caf\xe9 b 1", "not UTF-8"),
    ],
)
def test_bad_files_name_the_cause(data, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(data)


def test_a_kind_that_is_asked_for_must_fit():
    with pytest.raises(InvalidInput, match="not four words"):
        read(SIMILARITY["plain"], "analogy")
    assert read("one 1 two 2", "analogy")["rows"] == [["one", "1", "two", "2"]]


@given(st.sampled_from(list(SIMILARITY.values())), st.data())
def test_a_changed_file_gives_whole_rows_or_is_refused(text, data):
    for at in data.draw(st.lists(st.integers(0, len(text)), max_size=4)):
        text = text[:at] + data.draw(st.text('\t\n ,;"#1a', max_size=2)) + text[at + 2 :]
    with suppress(InvalidInput):
        found = read(text)
        width = {"typos": 2, "corrections": 2, "similarity": 3, "analogy": 4}[found["kind"]]
        assert found["rows"] and all(len(row) == width and "" not in row for row in found["rows"])
