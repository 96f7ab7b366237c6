import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from nearword.embeddings import Embeddings
from nearword.errors import NotFound
from nearword.lookups import Model
from nearword.model.index.spelling import EDITS, ID, SpellingIndex, near
from nearword.model.stored import StoredModel
from nearword.text.letters import encode, fold
from nearword.text.tokenizer import Tokenizer
from tests.support.planted import train_model
from tests.support.shop import LOG, RECURRING, TOPICS


@pytest.fixture(scope="module")
def fasttext():
    return train_model(LOG, dim=12, epochs=5, threads=1)


@pytest.fixture(scope="module")
def skipgram():
    return train_model(LOG, dim=12, epochs=5, threads=1, algorithm="skipgram")


@pytest.fixture(params=["fasttext", "skipgram"])
def model(request):
    return request.getfixturevalue(request.param)


def imported(words):
    vectors = np.random.default_rng(0).standard_normal((len(words), 12), np.float32)
    counts = 10**6 // np.arange(1, len(words) + 1)
    return Model(StoredModel.build(Embeddings(words, counts, vectors), Tokenizer("whitespace", False), {}))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("teh", "the"),
        ("enviroment", "environment"),
        ("Recieve", "receive"),
        ("adress", "address"),
        ("resturant", "restaurant"),
        ("becuase", "because"),
        ("cafe", "café"),
        ("creme", "crème"),
        ("сабака", "собака"),
        ("спаисбо", "спасибо"),
        ("대한민극", "대한민국"),
        ("자돈차", "자동차"),
        ("ghbdtn", "привет"),
        ("k.,jdm", "любовь"),
        ("[JHJIJ", "хорошо"),
        (";bpym", "жизнь"),
        ("gkrry", "학교"),
        ("Rhcqkx", "꽃밭"),
        ("дфзещз", "laptop"),
        ("ㅣ메새ㅔ", "laptop"),
    ],
)
def test_a_misspelling_lands_on_its_word(model, typed, meant):
    found, nearest = model.resolve(typed), model.similar(typed, 4)
    assert (found.match, found.resolved) == ("corrected", meant)
    assert 0.5 < found.confidence <= 1
    assert np.linalg.norm(found.unit) == pytest.approx(1)
    assert nearest[0].word == meant
    assert len({near.word for near in nearest}) == 4
    assert nearest[0].score == pytest.approx(found.unit @ model.vector(meant), abs=1e-5)


@pytest.mark.parametrize("how", ["subword", "exact"])
def test_only_auto_corrects(skipgram, how):
    for typed in ("enviroment", "ghbdtn"):
        with pytest.raises(NotFound):
            skipgram.resolve(typed, how)


@pytest.mark.parametrize(
    ("word", "topic"), [("gardening", 1), ("rtx4070", 0), ("шоколад", None), ("학교에서", 6)]
)
def test_a_new_word_is_not_corrected(fasttext, skipgram, word, topic):
    with pytest.raises(NotFound):
        skipgram.resolve(word)
    if topic is not None:
        assert fasttext.resolve(word).match == "subword"
        assert fasttext.similar(word, 1)[0].word in TOPICS[topic]


def test_punctuation_around_a_known_word_is_no_other_layout(model):
    assert model.resolve("laptop,").match == "exact"


def test_gibberish_is_unknown_even_if_its_ngrams_collide():
    model = train_model(LOG[:300], dim=12, epochs=1, buckets=50)
    for word in ("xqzjvk", "zzxqwv", "qqlapqq", "asdfghjkl", "ъыъфщ", "뷁쉙퀣"):
        assert model.resolve(word, "subword").match == "subword"
        with pytest.raises(NotFound):
            model.resolve(word)
    assert model.resolve("книгоиздатель").match == "subword"  # odd for this shop, but a word


def test_a_tie_lowers_the_confidence():
    alone, tied = (
        imported(words).resolve("stationry") for words in (["stationery", "x"], ["stationery", "stationary"])
    )
    assert alone.resolved == tied.resolved == "stationery"
    assert tied.confidence < 0.75 < alone.confidence


def test_cases_stay_apart_in_an_imported_model():
    model = imported(["turkey", "Turkey", "London", "car"])
    typed = ["Turkey", "turkey", "Turkye", "turkye", "london", "CAR"]
    assert [model.resolve(word).resolved for word in typed] == [*["Turkey", "turkey"] * 2, "London", "car"]


def test_a_recurring_misspelling_is_corrected_in_a_query(model):
    words = [word for topic in TOPICS for word in topic]
    terms = model.expand(" ".join([*words, *RECURRING]), k=0)
    assert {term.text: term.resolved for term in terms if term.match != "exact"} == RECURRING
    assert model.resolve("keybaord").match == "exact"


def test_a_rare_word_with_a_meaning_of_its_own_is_kept():
    model = train_model(
        LOG + ["beans kettle monitro coffee milk"] * 15, dim=12, epochs=5, algorithm="skipgram", threads=1
    )
    assert model.expand("monitro kettle choclate").corrected == "monitro kettle chocolate"


spellings = st.text("abcд", min_size=1, max_size=9)


@given(st.lists(spellings, min_size=1, max_size=20, unique=True), spellings, st.integers(0, 3))
def test_the_index_finds_what_comparing_every_word_finds(words, typed, reach):
    edits = sorted((OSA.distance(typed, word), at) for at, word in enumerate(words))
    found = near(SpellingIndex.of(words), encode(typed), reach, len(words))[:, [EDITS, ID]]
    assert found.tolist() == [[far, at] for far, at in edits if far <= min(reach, edits[0][0] + 1)]


def test_of_many_candidates_the_commonest_are_kept():
    words = [f"a{letter}c" for letter in map(chr, range(0x4E00, 0x4E40))]
    assert near(SpellingIndex.of(words), encode("ac"), 1, len(words))[:, ID].tolist() == list(range(24))


def test_hangul_is_folded_to_its_keystrokes():
    assert fold("과읽") == fold("ㄱㅗㅏㅇㅣㄹㄱ") == "ㄱㅗㅏㅇㅣㄹㄱ"


def test_odd_words_leave_the_others_correctable():
    model = imported(["\0", "a\0b", "\u0301", "x" * 300, "😀😀", "y" * 63, "environment"])
    assert model.resolve("enviroment").resolved == "environment"
    assert model.resolve("y" * 62).resolved == "y" * 63


@given(st.text(max_size=80) | st.text("ghbdtn,.;[ laptopㄱ학\u0301\0", max_size=30))
def test_any_query_keeps_its_own_terms_in_order(fasttext, query):
    terms = fasttext.expand(query)
    assert [term.text for term in terms] == [query[term.start : term.end] for term in terms]
    for span in fasttext.stored.tokenizer.spans(query):
        assert any(term.start <= span.start and span.end <= term.end for term in terms)
    assert [term.start for term in terms] == sorted(term.start for term in terms)
