import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nearword.errors import InvalidInput, NotFound
from nearword.text.tokenizer import Tokenizer, tamed

# Models in use hold this spec. If a change breaks a row below, it needs a new revision, not a new row.
REVISION_1 = {"kind": "words", "lowercase": True, "revision": 1}
REVISION_1_TOKENS = {
    "The Car, (the ROAD).": "the car the road",
    "Ｆｕｌｌ ﬁt Straße İstanbul m² iPhone™ №5": "full fit strasse istanbul m2 iphone 5",
    "Ёлка е\u0308ж йод и\u0306од за\u0301мок": "елка еж йод йод за\u0301мок",
    "cafe\u0301 हिन्दी مُحَمَّد": "café हिन्दी مُحَمَّد",
    "C++, c#. F# c++17 g++ a+b issue#4 #tag c++/c#": "c++ c# f# c++ 17 g++ a b issue 4 tag c++ c#",
    "Wi-Fi wi\u2011fi USB-C -x- a--b a—b snake_case": "wi-fi wi-fi usb-c x a b a b snake_case",
    "3.5mm 3,5мм 1,000. 4. 5 Node.js U.S.A. AT&T конец.Начало": (
        "3.5mm 3,5мм 1,000 4 5 node.js u.s.a at&t конец начало"
    ),
    "don't don’t don´t 'quoted' ‘quoted’ мʼясо": "don't don't don't quoted quoted м'ясо",
    "hy\xadphen zero\u200bwidth no\xa0break \ufeffmark 🚗 a": "hyphen zero width no break mark a",
    "我们在北京学习自然语言。": "我们 在 北京 学习 自然 语言",
    "東京でiPhoneのｹｰｽとコーヒーを買う": "東京 で iphone の ケース と コーヒー を 買う",
    "ภาษาไทย": "ภาษา ไทย",
    "자동차는 大韓民國의 \u110e\u1161": "자동차는 大韓民國 의 차",
}
TRICKY = "aAiİß.,'’´-+#&3½ \n\xa0\xad\u200b\u200d\u0301\u0307\u0308еЁй™ﬁ㍿ｶﾞ東京はㄱㅏ차ำก🚗\ud800"


@pytest.mark.parametrize(("text", "tokens"), REVISION_1_TOKENS.items())
def test_a_stored_model_keeps_its_tokenisation(text, tokens):
    assert Tokenizer.from_dict(REVISION_1).split(text) == tokens.split()


def test_new_models_store_a_revision_and_later_ones_are_refused():
    assert Tokenizer().as_dict() == REVISION_1 | {"revision": 2}
    with pytest.raises(InvalidInput, match="Upgrade"):
        Tokenizer.from_dict(REVISION_1 | {"revision": 3})


def test_case_can_be_kept_and_whitespace_changes_nothing():
    assert Tokenizer(lowercase=False).split("Ёж, Car C#") == ["Еж", "Car", "C#"]
    assert Tokenizer("whitespace").split("Ёж,\tCar a\xa0b") == ["Ёж,", "Car", "a\xa0b"]


def test_spans_point_into_the_original_text_and_join_the_longest_phrase():
    text = "ﬁne Straße, New  York City! C++ 在北京 cafe\u0301 new york"
    spans = Tokenizer().spans(text, {"new york", "new york city"})
    assert [(token, text[start:end]) for token, start, end in spans] == [
        ("fine", "ﬁne"),
        ("strasse", "Straße"),
        ("new york city", "New  York City"),
        ("c++", "C++"),
        ("在", "在"),
        ("北京", "北京"),
        ("café", "cafe\u0301"),
        ("new york", "new york"),
    ]


@pytest.mark.parametrize("tokenizer", [Tokenizer(), Tokenizer(lowercase=False), Tokenizer("whitespace")])
@given(text=st.text(st.sampled_from(TRICKY), max_size=30) | st.text(max_size=30))
def test_spans_hold_the_tokens_of_split(tokenizer, text):
    spans = tokenizer.spans(text)
    assert [span.token for span in spans] == tokenizer.split(text)
    assert [span.start for span in spans] == sorted(span.start for span in spans)
    for token, start, end in spans:
        assert token in tokenizer.normalized(text[start:end].encode(errors="replace").decode())


def test_a_query_is_one_word_or_a_known_phrase():
    query = Tokenizer().query_word
    assert query(" Ёж! ", ()) == "еж"
    assert query("New  York", {"new york"}) == "new york"
    assert query("北京大学", {"北京大学"}) == "北京大学"
    assert Tokenizer("whitespace").query_word("New York", {"New_York"}) == "New_York"
    with pytest.raises(InvalidInput, match="/expand"):
        query("red car", {"red", "car"})
    with pytest.raises(NotFound):
        query("?!", ())


def test_the_segmenter_loads_only_for_text_that_needs_it():
    script = (
        "import sys; from nearword.text.tokenizer import Tokenizer; "
        "Tokenizer().split('car ёж 차'); assert 'icu4py' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("3/4 in., 1-1/2x3/8 and/or 24/7", "3/4 in 1-1/2x3/8 and or 24/7"),
        ("1½ ¾ 12×24", "1 1/2 3/4 12x24"),
        ("за́мок, ё́ж, сло̀во, ѐж, йод, café", "замок еж слово еж йод café"),
        ("L’eau d'été qu'il jusqu'à aujourd'hui", "l eau d été qu il jusqu à aujourd'hui"),
        ("don't it's o'brien l'5", "don't it's o'brien l'5"),
    ],
)
def test_revision_2(text, tokens):
    tokenizer = Tokenizer.from_dict(REVISION_1 | {"revision": 2})
    assert tokenizer.split(text) == [span.token for span in tokenizer.spans(text)] == tokens.split()


@pytest.mark.parametrize("pile", ["\u0301\u0316", "\u0301\u200d", "🇫🇷"])
def test_piles_of_marks_and_flags_never_reach_the_quadratic_steps(pile):
    text = f"Éa{pile * 60_000} car"
    assert len(tamed(text)) == len(text) and len(tamed(text).replace(" ", "")) < 40
    assert Tokenizer().spans(text)[-1] == ("car", len(text) - 3, len(text))


@pytest.mark.parametrize("revision", [1, 2])
@pytest.mark.parametrize("lowercase", [True, False])
@given(st.lists(st.text('abZ19аяЯѐ가힣ㄱ힤\u0301é,.(":', max_size=6), max_size=30))
def test_plain_lines_are_cut_as_the_rules_cut_them(revision, lowercase, lines):
    lines += [f"{a}{chr(sign)}{b}" for sign in range(33, 127) for a, b in ("ab", "12", ("c", ""), ("", "l"))]
    tokenizer = Tokenizer("words", lowercase, revision)
    found = tokenizer.spaced_lines("".join(f"{line}\n" for line in lines).encode()).decode()
    assert [line.split() for line in found.split("\n")] == [*map(tokenizer.split, lines), []]
