import random
import string

import pytest

from nearword.corpus.encoding import blocks
from nearword.corpus.encoding.encoder import encode
from nearword.limits import Limits
from nearword.text.secrets import looks_secret, without_secrets
from nearword.text.tokenizer import Tokenizer


def keys(alphabet, length, count=1):
    chance = random.Random(length)
    return ["".join(chance.choices(alphabet, k=length)) for _ in range(count)]


BASE62 = string.ascii_letters + string.digits
ONE_WORD = [
    *("4111-1111-1111-1111", "4111111111111111", "378282246310005", "5555.5555.5555.4444"),
    *("555-123-4567", "1-800-555-0199", "555.123.4567", "010-1234-5678", "8-916-123-45-67"),
    *("sk_live_" + keys(BASE62, 24)[0], "AKIA" + keys(string.ascii_uppercase, 16)[0]),
    *(keys("0123456789abcdef", 32)[0], keys(BASE62, 48)[0], "123e4567-e89b-12d3-a456-426614174000"),
]
SEVERAL_WORDS = [
    *("john.o'hara+shop@mail.example.com", "иван@почта.рф", keys(BASE62 + "+/" * 3, 40)[0]),
    *("4111 1111 1111 1111", "4111 1111 1111 1111 123", "3782 822463 10005", "3056 930902 5904"),
    *("+44 20 7946 0958", "+15551234567", "+7 (916) 123-45-67", "(555) 123-4567", "555 123 4567"),
    *("020 7946 0958", "07700 900123", "06 12 34 56 78", "8 916 123 45 67"),
]
IN_OTHER_CHARACTERS = [
    "06\xa012\xa034\xa056\xa078",
    "４１１１ １１１１ １１１１ １１１１",
    "john＠example.com",
]
HARMLESS = [
    *("DCD771C2", "48-11-1850", "6ES7214-1AG40-0XB0", "CGA3E2X7R1H104K080AA", "RB-555-123-4567"),
    *("1123 640 2000", "0 280 158 117", "DCD771C2/DCF885C1/DCS391B/DCS380P1", "1HGCM82633A004352"),
    *("4006381333931", "4222222222222", "036000291452", "30569309025904", "0.4111111111111111"),
    *("978-0-306-40615-7", "0-306-40615-2", "0306406152", "2001 2002 2003 2004", "2024-01-15", "01.02.2020"),
    "Cordless Phone 4006381333931",
    *("600 800 1000", "1200x600x18mm", "1 073 741 824", "192.168.100.200", "icon@2x.png", "react@18.2.0"),
    *("Donaudampfschifffahrtsgesellschaft", "AbstractSingletonProxyFactoryBean", "ACGT" * 9),
    *("Windows10ProfessionalEdition", "example.org/wiki/List_of_HTTP_status_codes_2020"),
]


def encoded(folder, text, kind="words"):
    return encode([text.encode()], Tokenizer(kind), folder, lambda _: 1, Limits())


@pytest.mark.parametrize("secret", ONE_WORD + SEVERAL_WORDS + IN_OTHER_CHARACTERS)
def test_no_part_of_a_secret_is_encoded(tmp_path, secret):
    corpus = encoded(tmp_path, f"{secret}\nuse {secret}, or\n“{secret}” 2020 {secret}.")
    assert (sorted(corpus.words), corpus.sample) == (["2020", "or", "use"], ["use", "or", "2020"])
    assert corpus.skipped == {"secret": 4}


def test_stored_words_and_messages():
    assert all(looks_secret(word) for secret in ONE_WORD for word in Tokenizer().split(secret))
    assert looks_secret("john@example.com")
    for secret in ONE_WORD + SEVERAL_WORDS:
        assert without_secrets(f"No field in `{secret}`.") == "No field in `[secret]`."


@pytest.mark.parametrize("text", HARMLESS)
def test_part_numbers_and_the_like_stay(tmp_path, text):
    tokens = Tokenizer().split(f"buy {text} now")
    assert encoded(tmp_path, f"buy {text} now").sample == tokens
    assert not any(map(looks_secret, tokens))


def test_bare_digits_are_a_phone_number_when_the_text_says_so(tmp_path):
    corpus = encoded(tmp_path, "My phone number is 5551234567 for item 5557654321")
    assert " ".join(corpus.sample) == "my phone number is for item 5557654321"


@pytest.mark.parametrize("alphabet", [BASE62, BASE62 + "+/", BASE62 + "-_", "0123456789abcdef"])
def test_nearly_every_random_key_is_found(alphabet):
    assert sum(map(looks_secret, keys(alphabet, 32, 1000))) >= 980


def test_a_number_is_not_cut_between_two_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK_BYTES", 101)
    corpus = encoded(tmp_path, "".join(f"{'a ' * n}card 4111 1111 1111 1111 " for n in range(60)))
    assert (corpus.words, corpus.skipped) == (["a", "card"], {"secret": 60})


def test_the_whitespace_tokeniser_changes_nothing(tmp_path):
    assert encoded(tmp_path, "to a@example.com", "whitespace").sample == ["to", "a@example.com"]
