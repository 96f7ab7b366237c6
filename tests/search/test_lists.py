import pytest

import nearword
from nearword.errors import InvalidInput
from nearword.formats.synonyms import Analyser, write_review, write_rules
from tests.support.catalogue import shop


def everything(model, word, typo):
    """All that lookups offer around a word."""
    answers = [model.similar(other, 50, raw=raw) for other in ("stool", typo) for raw in (False, True)]
    terms = [*model.expand(typo), *model.expand("ladders", 10, 0)]
    return {
        *(found for answer in answers for found, _ in answer),
        *(found for found, _ in model.forms("ladders") + model.analogy("stool", "stool", "stool", 50)),
        *(text for text, _ in model.complete(word[:4])),
        *(each for term in terms for each in [term.resolved, *(related.word for related in term.related)]),
        *(each for pair in model.synonyms() for each in pair[:2]),
    }


def test_a_blocked_word_is_known_and_never_offered():
    model = shop().with_lists({"block": ["Ladder"]})
    assert "ladder" in everything(shop(), "ladder", "laddre")
    assert "ladder" not in everything(model, "ladder", "laddre")
    assert model.resolve("ladder").match == model.expand("ladder")[0].match == "exact"
    assert len(model.similar("stool", 5)) == 5
    assert (model.embed(["laddre"]) == shop().embed(["laddre"])).all()


def test_a_rejected_pair_is_gone_both_ways_with_its_forms():
    model = shop().with_lists({"reject": [["stool", "ladder"], ["drill", "drills"], ["cordles", "cordless"]]})
    for word, other in (("stool", "ladders"), ("ladder", "stool"), ("ladders", "stool")):
        assert other in dict(shop().similar(word)) and other not in dict(model.similar(word))
    assert "drills" not in str(model.expand("drill")[0].related) + str(model.forms("drill")) + str(
        model.synonyms()
    )
    assert model.expand("cordles").corrected == "cordles"


def test_a_protected_term_is_never_corrected():
    model = shop().with_lists({"protect": ["Cordles", "dish washer"]})
    assert model.expand("cordles dish washer laddre").corrected == "cordles dish washer ladder"
    assert model.resolve("cordles").match == "subword"


def test_a_forced_correction_always_holds():
    model = shop().with_lists({"corrections": [["stool", "ladder"], ["ice box", "Steel freezer"]]})
    assert model.expand("ice box Stool", min_confidence=1).corrected == "Steel freezer ladder"
    assert model.resolve("stool").resolved == "ladder"
    assert model.resolve("stool", "exact").resolved == "stool"


def test_an_accepted_pair_leads_one_way_in_every_call():
    model = shop().with_lists(
        {"accept": [["Settee", "sofa"], ["ice box", "freezer"], ["pos", "point of sale"], ["it", "pipe"]]}
    )
    first = model.similar("settee")[0]
    assert (*first, first.source) == ("sofa", 1, "accept")
    assert "settee" not in dict(model.similar("sofa", 100))
    (term,) = model.expand("Ice Box")
    assert (term.related[0].word, term.related[0].weight) == ("freezer", 1)
    rules = write_rules(model.synonyms(limit=4), Analyser(["of", "it"]))
    assert rules.splitlines() == [
        "Settee => Settee, sofa",
        "ice box => ice box, freezer",
        "pos => pos, point sale",
    ]


@pytest.mark.parametrize("formula", ["=cmd|x", "+1+2", "-1+2", "@sum(1)"])
def test_the_review_file_holds_no_formula(formula):
    pairs = shop().with_lists({"accept": [[formula, formula]]}).synonyms(limit=1)
    assert write_review(pairs, None).splitlines()[1].startswith(f"'{formula},'{formula},accepted")


def test_a_blocked_phrase_is_not_offered_inside_a_longer_text():
    model = shop().with_lists({"block": ["Folding ladder"]})
    assert "werner folding ladder" in dict(shop().complete("werner folding lad"))
    assert "werner folding ladder" not in dict(model.complete("werner folding lad"))
    assert not model.complete("folding ladder alu")
    assert "werner aluminum ladder" in dict(model.complete("werner aluminum lad"))


@pytest.mark.parametrize(
    ("lists", "cause"),
    [
        ({"blocked": ["sofa"]}, "'blocked'; choose one of"),
        ({"block": "sofa"}, "`block`, 'sofa' stands where a list"),
        ({"accept": ["tv", "pc"]}, "`accept`, 'tv' stands where a list"),
        ({"reject": [["a", "b", "c"]]}, "two terms"),
        ({"corrections": [["red", ""]]}, "`corrections`, a term needs a letter"),
        ({"protect": [None]}, "a term needs"),
    ],
)
def test_bad_lists_are_refused(lists, cause):
    with pytest.raises(InvalidInput, match=cause):
        shop().with_lists(lists)


@pytest.mark.parametrize(
    ("call", "option"),
    [
        (lambda model: model.resolve("sofa", "Auto"), "resolve"),
        (lambda model: model.vector("sofaa", resolve="Auto"), "resolve"),
        (lambda model: model.analogy("sofa", "chair", "fan", method="3cosmul"), "method"),
        (lambda model: model.synonyms(kind=["form"]), "kind"),
        (lambda model: model.synonyms(limit=0), "limit"),
        (lambda model: nearword.export(model, "no-folder/model", "vec"), "format"),
    ],
)
def test_bad_options_are_refused(call, option):
    with pytest.raises(InvalidInput, match=f"`{option}`"):
        call(shop())
