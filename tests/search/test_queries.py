import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nearword
from tests.support.catalogue import TITLES, shop
from tests.support.planted import train_model


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Cordles drill!", "cordless drill!"),
        ("outdoorlounge", "outdoor lounge"),
        ("outdoorloungw sofa", "outdoor lounge sofa"),
        ("1 infloor flange", "1 in floor flange"),
        ("dish washer", "dishwasher"),
        ("rustoleum spray", "rust-oleum spray"),
        ("shower facet", "shower faucet"),
        ("snow thower", "snow thrower"),
        ("12copper pipe", "12 copper pipe"),
        ("potted hibiscuss", "potted hibiscus"),
    ],
)
def test_a_query_is_read_as_a_whole(typed, meant):
    found = shop().expand(typed)
    assert found.corrected == meant
    assert 0.4 < found.confidence <= 1


@pytest.mark.parametrize(
    "query",
    [
        "couch",
        "duvet cover",
        "stair treads",
        "on sale",
        "crystal facet",
        "Rust Oleum",
        "60W Fan, 12 inch",
        "",
        "?",
    ],
)
def test_good_words_stay_though_the_corpus_lacks_them(query):
    assert shop().expand(query).corrected == query


def test_a_term_may_cover_several_words_or_resolve_to_several():
    terms = [(term.text, term.resolved) for term in shop().expand("dish washer outdoorlounge")]
    assert terms == [("dish washer", "dishwasher"), ("outdoorlounge", "outdoor lounge")]


def test_the_other_words_speak_for_a_reading():
    def chance_of_tower(query):
        return sum(path.probability for path in shop().corrector.paths(query) if path.text.endswith("tower"))

    assert chance_of_tower("guard thower") > 10 * chance_of_tower("thower") > 0


def test_an_unsure_correction_is_an_alternative():
    sure = shop().expand("thower")
    held = shop().expand("thower", min_confidence=sure.confidence + 0.001)
    assert {sure.corrected, sure.alternatives[0].text} < {"thrower", "tower", "shower"}
    assert (held.corrected, held[0].match, held.alternatives[0].text) == ("thower", "subword", sure.corrected)


@pytest.mark.parametrize(
    ("ways", "written"),
    [
        (["12in", "12 in.", '12"', "12 inch", "12-inches", "12″"], "12 in"),
        (["6ft", "6'", "6 feet", "6 foot"], "6 ft"),
        (["60w", "60 watt", "60watts", "60-Watt"], "60-watt"),
        (["1 1/2", "1-1/2"], "1-1/2"),
        (["dcd771", "DCD 771", "dcd-771"], "dcd-771"),
    ],
)
def test_sizes_and_codes_meet_as_the_corpus_writes_them(ways, written):
    for typed in ways:
        found = shop().expand(f"{typed} pipe")
        assert (found.corrected, " ".join(term.resolved for term in found)) == (
            f"{typed} pipe",
            f"{written} pipe",
        )


def test_a_closing_quote_is_no_inch():
    assert [term.text for term in shop().expand('"pipe 12" brass')] == ["pipe", "12", "brass"]


@given(
    st.lists(
        st.sampled_from([*'0123456789/-. "x', "12", "60w", "in", "pipe", "brss", "dcd"]), max_size=9
    ).map("".join)
)
def test_no_digit_is_ever_changed(query):
    found = shop().expand(query)
    assert re.findall(r"\d+", found.corrected) == re.findall(r"\d+", query)
    for term in found:
        for text in filter(None, [term.resolved, *(related.word for related in term.related)]):
            assert re.findall(r"\d+", text) == re.findall(r"\d+", term.text)


def test_related_words_never_change_what_was_asked_for():
    related = {
        term.text: [each.word for each in term.related]
        for term in shop().expand("the dewalt 40w drill", 10, 0)
    }
    assert related["the"] == related["40w"] == []
    assert not {"makita", "ryobi"} & set(related["dewalt"])
    assert related["drill"][0] == "drills" and "sander" not in related["drill"]


def test_the_term_that_fits_least_is_dropped_first():
    found = shop().expand("the brass qqqq pipe sofa")
    assert [term.required for term in found] == [False, True, True, True, True]
    assert [found[at].text for at in found.drop[:2]] == ["qqqq", "sofa"]


@pytest.mark.parametrize(
    ("texts", "typed", "meant"),
    [
        (
            ["die kaffee maschine und der tisch mit wasser", "ein arbeit zimmer ist schwarz"],
            "Kaffeemaschine",
            "kaffee maschine",
        ),
        (
            ["die kaffee maschine und der tisch mit wasser", "ein arbeit zimmer ist schwarz"],
            "arbeitszimmer",
            "arbeit zimmer",
        ),
        (["자동차 보험 가격 비교", "학교 사람 시간 문제"], "자동차보험 가격", "자동차 보험 가격"),
    ],
)
def test_compounds_that_the_corpus_writes_apart_are_split(texts, typed, meant):
    assert train_model(texts * 30, dim=12, epochs=1).expand(typed).corrected == meant


@pytest.mark.parametrize("gap", [" ", ""])
def test_the_longest_query(gap):
    query = gap.join(["brass", "copper", "elbow"] * 50)
    assert shop().expand(query).corrected == " ".join(["brass", "copper", "elbow"] * 50)


def completions(model, prefix):
    return [text for text, _ in model.complete(prefix, 3)]


def test_completion_follows_the_words_before_and_forgives_a_slip():
    assert completions(shop(), "refri") == completions(shop(), "Refti") == ["refrigerator"]
    assert completions(shop(), "brass f")[0] in ("brass flange", "brass floor")
    assert completions(shop(), "showr f")[0].startswith("shower faucet")
    assert completions(shop(), "") == completions(shop(), "zzzz") == []


def test_a_query_log_teaches_what_people_ask_and_not_its_misspellings():
    log = [
        {"query": "Brass elbw", "count": 500},
        {"query": "leather couch", "count": 90},
        {"query": "call 555-123-4567 brass"},
    ]
    model = nearword.train(TITLES, queries=log, dim=12, epochs=3, device="cpu")
    assert model.expand("elbw").corrected == "elbow"
    assert completions(model, "bra")[0] == "brass elbow"
    assert model.resolve("couch").match == "exact"
    assert "couch" not in str(completions(model, "leather co") + model.similar("sofa", 1000, raw=True))
    assert model.stored.origin["corpus"]["queries"] == {"rows": 3, "kept": 3}
