"""Imports and exports, held against fastText's and gensim's own loaders."""

import bz2
import gzip
import struct
import subprocess
import sys
from pathlib import Path

import fasttext
import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors
from gensim.test.utils import datapath

import nearword
from nearword.corpus.reading.readers import Reader
from nearword.embeddings import Embeddings
from nearword.errors import InvalidInput, NotFound, TooLarge
from nearword.formats.exporting import export_model
from nearword.learning import learn
from nearword.lookups import Model
from nearword.model.stored import StoredModel
from nearword.options import Options
from nearword.text.tokenizer import Tokenizer
from tests.support.model_files import KNOWN, LINES, UNSEEN, imported, peer_model
from tests.support.real_text import articles
from tests.support.shop import LOG
from tests.support.writers import zipped

VECTORS = np.random.default_rng(0).normal(size=(6, 20)).astype(np.float32)
WORDS = ["the", "Car", "ёж", "7", "new york", "a\xa0b"]


@pytest.fixture(scope="module")
def peer(tmp_path_factory):
    return peer_model(tmp_path_factory.mktemp("peer"))


def vectors_of(model, words):
    return np.array([model.vector(word, normalize=False, resolve="subword") for word in words])


def trained(folder, base=None, **options):
    reader = Reader()
    options = Options(**{"dim": 12, "epochs": 2, "threads": 1, "device": "cpu"} | options)
    return learn(reader, reader.texts(LINES), options, folder, base).indexed()


def exported(folder, stored, format):
    (path := folder / format).write_bytes(b"".join(export_model(stored, format)))
    return str(path)


def text_file(words=WORDS, header=True, separator=" ", end="\n"):
    rows = zip(words, VECTORS, strict=True)
    lines = [separator.join([word, *map(str, vector)]) + end for word, vector in rows]
    return "".join([f"6 20{end}"] * header + lines).encode(errors="surrogateescape")


def binary_file(words=WORDS, end=b"\n"):
    words = [word.encode(errors="surrogateescape") for word in words]
    return b"6 20\n" + b"".join(w + b" " + v.tobytes() + end for w, v in zip(words, VECTORS, strict=True))


@pytest.mark.parametrize(
    "options", [{}, {"model": "cbow", "loss": "hs", "minn": 1, "maxn": 4}, {"maxn": 0}], ids=str
)
@pytest.mark.parametrize("version", [11, 12])
def test_an_import_gives_fasttexts_own_vectors(tmp_path, options, version):
    path = peer_model(tmp_path, **options)
    path.write_bytes(path.read_bytes()[:4] + struct.pack("<i", version) + path.read_bytes()[8:])
    theirs, ours = fasttext.load_model(str(path)), Model(imported(tmp_path, path.read_bytes()))
    words = theirs.words + (UNSEEN if options.get("maxn") != 0 else [])
    assert list(ours.stored.words) == theirs.words
    assert {"Car", "car", "</s>", "자동차"} <= set(theirs.words)
    assert list(ours.stored.counts) == list(theirs.get_words(include_freq=True)[1])
    np.testing.assert_allclose(vectors_of(ours, words), [theirs[word] for word in words], atol=1e-6)


@pytest.mark.parametrize("name", ["lee_fasttext.bin", "non_ascii_fasttext.bin"])
def test_the_oldest_fasttext_files(tmp_path, name):
    theirs, ours = (
        load_facebook_vectors(datapath(name)),
        imported(tmp_path, Path(datapath(name)).read_bytes()),
    )
    assert list(ours.words) == theirs.index_to_key
    words = [word for word in theirs.index_to_key if word != "</s>"] + UNSEEN
    np.testing.assert_allclose(vectors_of(Model(ours), words), [theirs[word] for word in words], atol=1e-5)


def test_of_a_bin_and_its_vec_the_bin_is_taken(tmp_path, peer):
    files = {"wiki.en.vec": text_file(), "wiki.en.bin": peer.read_bytes()}
    for order in files, dict(reversed(files.items())):
        assert imported(tmp_path, zipped(order)).origin["imported"]["format"] == "fasttext"


def test_florets_bin_is_named(tmp_path, peer):
    """floret writes its mode and its number of hashes after max_n."""
    with pytest.raises(InvalidInput, match=r"is a floret model.*\.vec"):
        imported(tmp_path, peer.read_bytes()[:52] + struct.pack("<2i", 2, 2) + peer.read_bytes()[52:])


def test_training_goes_on_from_an_import(tmp_path, peer):
    theirs, base = fasttext.load_model(str(peer)), imported(tmp_path, peer.read_bytes())
    np.testing.assert_array_equal(base.trained.outputs, theirs.get_output_matrix())
    np.testing.assert_allclose(base.trained.inputs, [theirs[word] for word in theirs.words], atol=1e-6)
    further = trained(tmp_path, base)
    assert set(further.words) == set(map(further.tokenizer.normalized, base.words))
    assert base.origin["tokens_learnt"] == base.counts.sum()


def test_a_fasttext_word_cut_inside_a_character_keeps_its_vector(tmp_path, peer):
    (path := tmp_path / "cut.bin").write_bytes(peer.read_bytes().replace("café\0".encode(), b"caf\xc3\0"))
    stored, theirs = imported(tmp_path, path.read_bytes()), fasttext.load_model(str(path))
    expected = theirs.get_word_vector(b"caf\xc3")
    np.testing.assert_allclose(vectors_of(Model(stored), ["caf\\xc3"])[0], expected, atol=1e-6)
    again = fasttext.load_model(exported(tmp_path, stored, "fasttext"))
    np.testing.assert_allclose(again["caf\\xc3"], expected, atol=1e-6)


def test_a_dictionary_larger_than_the_read_buffer(tmp_path):
    words = [f"слово{number}" for number in range(30_000)]
    embeddings = Embeddings(words, np.arange(30_000, 0, -1), np.ones((30_000, 2), np.float32))
    stored = StoredModel.build(embeddings, Tokenizer(), {})
    again = imported(tmp_path, b"".join(export_model(stored, "fasttext")))
    assert (list(again.words), list(again.counts)) == (words, list(stored.counts))


def test_classifiers_are_named(tmp_path):
    (tmp_path / "labelled").write_text("".join(f"__label__{len(line) % 2} {line}\n" for line in LINES))
    script = (
        "import fasttext; model = fasttext.train_supervised('labelled', dim=4, thread=12, verbose=0, "
        "epoch=1, wordNgrams=2, bucket=300); model.save_model('s'); model.quantize(); model.save_model('q')"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=tmp_path)
    for name, kind in {"s": "supervised", "q": "quantised"}.items():
        with pytest.raises(InvalidInput, match=f"is a {kind} fastText model"):
            imported(tmp_path, (tmp_path / name).read_bytes())


WORD2VEC_FILES = {
    "text": text_file(),
    "fastText's .vec": text_file(end=" \n"),
    "saved on Windows": b"\xef\xbb\xbf" + text_file(end="\r\n") + b"\r\n",
    "GloVe": text_file(header=False),
    "tabs, no last line end": text_file(header=False, separator="\t")[:-1],
    "two spaces": text_file(separator="  "),
    "binary": binary_file(),
    "binary without line ends": binary_file(end=b""),
    "gzip": gzip.compress(binary_file()),
    "bzip2": bz2.compress(text_file()),
    "zip": zipped({"model": text_file()}),
    "zip with notes and both formats": zipped(
        {
            "meta.json": b'{\n "id": 40,\n "dimensions": 20\n}',
            "model.bin": binary_file(),
            "model.txt.gz": gzip.compress(text_file()),
            "vocab.txt": b"the 9\nCar 7\n",
            "README": b"Trained in 2017\n",
        }
    ),
}


@pytest.mark.parametrize("kind", WORD2VEC_FILES)
def test_word2vec_and_glove_files(tmp_path, kind):
    model = Model(imported(tmp_path, WORD2VEC_FILES[kind]))
    assert list(model.stored.words) == WORDS
    np.testing.assert_allclose(vectors_of(model, WORDS), VECTORS, atol=1e-6)
    assert list(model.stored.counts) == sorted(set(model.stored.counts), reverse=True)
    with pytest.raises(NotFound):
        model.vector("car", resolve="exact")


@pytest.mark.parametrize("binary", [False, True])
def test_gensims_own_files_with_phrases(tmp_path, binary):
    """Several blocks long. gensim itself cannot read these back."""
    words = [f"w{n}" + ["", " york", " abc", " los angeles 7"][n % 4] for n in range(12_000)]
    theirs = KeyedVectors(100)
    theirs.add_vectors(words, np.random.default_rng(0).normal(size=(len(words), 100)))
    theirs.save_word2vec_format(str(tmp_path / "theirs"), binary=binary)
    ours = imported(tmp_path, (tmp_path / "theirs").read_bytes())
    assert list(ours.words) == words
    np.testing.assert_allclose(ours.units * ours.lengths[:, None], theirs.vectors, atol=1e-6)


@pytest.mark.parametrize("write", [text_file, binary_file])
def test_odd_words_do_not_shift_the_others(tmp_path, write):
    stored = imported(tmp_path, write(["a", "a", "caf\udcc3", "", "x" * 1025, "z"]))
    assert list(stored.words) == ["a", "caf\\xc3", "z"]
    np.testing.assert_allclose(vectors_of(Model(stored), stored.words), VECTORS[[0, 2, 5]], atol=1e-6)
    assert stored.origin["imported"]["skipped"] == {"duplicate_word": 1, "empty_word": 1, "long_token": 1}


BROKEN_FILES = {
    "is no fastText": b"Just some text.\nAnd more of it.\n",
    "ends its lines with CR alone": text_file(end="\r"),
    "declares 7 words and holds 6": b"7" + text_file()[1:],
    "declares 19 numbers": text_file().replace(b"6 20", b"6 19", 1),
    "entry 6 has not 20 numbers": text_file()[:-40],
    "entry 2 has not 20 numbers": text_file().replace(b"Car ", b"Car 0.12345 "),
    "entry 3 holds something that is no number": text_file().replace(str(VECTORS[2, 3]).encode(), b"0,5"),
    "infinite number in vector 3": text_file().replace(str(VECTORS[2, 3]).encode(), b"nan"),
    "damaged at entry 6": binary_file()[:-9],
    "cut short or damaged after": gzip.compress(text_file())[:-5],
    "several models, model/a.txt and model/b.txt": zipped({"a.txt": text_file(), "b.txt": text_file()}),
    "and holds none": zipped({"meta.json": b"{}"}),
    "is a floret model.*.vec": b"2 4 3 4 2 2166136261 < >\n0 0.4 0.8 1.3 2.2 \n1 -0.4 0.6 2.0 2.7 \n",
}


@pytest.mark.parametrize("cause", BROKEN_FILES)
def test_a_broken_file_is_refused_with_its_cause(tmp_path, cause):
    with pytest.raises(InvalidInput, match=f"^model.* {cause}"):
        imported(tmp_path, BROKEN_FILES[cause])


@pytest.mark.parametrize("limit", ["vocabulary", "dim", "buckets", "max_n", "expanded_bytes"])
def test_limits(tmp_path, peer, limit):
    with pytest.raises(TooLarge, match="limit"):
        imported(tmp_path, peer.read_bytes(), **{limit: 5})


@pytest.mark.parametrize("algorithm", ["fasttext", "cbow"])
def test_fasttext_and_gensim_give_our_vectors(tmp_path, algorithm):
    subwords = {"buckets": 5000, "jamo": False} if algorithm == "fasttext" else {}
    stored = trained(tmp_path, algorithm=algorithm, vectors="both", whiten=True, **subwords)
    path, words = exported(tmp_path, stored, "fasttext"), list(stored.words) + (UNSEEN if subwords else [])
    for theirs in fasttext.load_model(path), load_facebook_vectors(path):
        np.testing.assert_allclose([theirs[w] for w in words], vectors_of(Model(stored), words), atol=1e-5)
    for format in "word2vec", "word2vec-binary":
        theirs = KeyedVectors.load_word2vec_format(exported(tmp_path, stored, format), binary="bin" in format)
        assert theirs.index_to_key == list(stored.words)
        np.testing.assert_array_equal(theirs.vectors, vectors_of(Model(stored), stored.words))


def test_a_jamo_model_exports_known_words_exactly_and_claims_no_others(tmp_path):
    stored = trained(tmp_path, jamo=True, buckets=5000)
    path = exported(tmp_path, stored, "fasttext")
    theirs, words = fasttext.load_model(path), [word.lower().replace("ё", "е") for word in KNOWN]
    np.testing.assert_allclose([theirs[w] for w in words], vectors_of(Model(stored), words), atol=1e-5)
    assert not theirs["자동차를"].any()
    with pytest.raises(KeyError):
        load_facebook_vectors(path)["자동차를"]


def test_separators_inside_words_do_not_corrupt_an_export(tmp_path):
    words = ["new york", "new_york", "new\tyork", "nul\0", "line\nend", "z"]
    stored = StoredModel.build(Embeddings(words, np.arange(6, 0, -1), VECTORS.copy()), Tokenizer(), {})
    for format in "word2vec", "word2vec-binary":
        theirs = KeyedVectors.load_word2vec_format(exported(tmp_path, stored, format), binary="bin" in format)
        assert theirs.index_to_key == ["new_york_", "new_york", "new_york__", "nul_", "line_end", "z"]
        np.testing.assert_allclose(theirs.vectors, VECTORS, atol=1e-6)
    theirs = fasttext.load_model(exported(tmp_path, stored, "fasttext"))
    assert theirs.words == [word.replace("\0", "_") for word in words]
    np.testing.assert_allclose([theirs[word] for word in theirs.words], VECTORS, atol=1e-6)


def cosines(a, b):
    return (a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)


@pytest.mark.parametrize("dim", [40, 41])
def test_a_compact_file_keeps_vectors_ngrams_spelling_and_the_tokeniser(tmp_path, dim):
    model = nearword.train(LOG, dim=dim, epochs=3, device="cpu")
    nearword.export(model, path := tmp_path / "shop.nearword", "compact")
    small, known, unseen = nearword.load(path), model.stored.words[:], ["laptoppy", "gardenings"]
    assert vectors_of(small, known) == pytest.approx(vectors_of(model, known), abs=0.02)
    assert cosines(vectors_of(small, unseen), vectors_of(model, unseen)).min() > 0.98
    assert (small.resolve("LAPTOP").match, small.expand("Shvoel").corrected) == ("exact", "shovel")
    assert path.stat().st_size < (model.stored.units.nbytes + model.stored.ngrams.rows.nbytes) / 4
    small.save(tmp_path / "saved")
    assert (vectors_of(nearword.load(tmp_path / "saved"), unseen) == vectors_of(small, unseen)).all()

    (damaged := bytearray(path.read_bytes()))[-500] ^= 1
    with pytest.raises(InvalidInput, match="checksum"):
        imported(tmp_path, bytes(damaged))


def test_a_large_model_serves_and_exports_packed_ngrams_and_keeps_whole_ones_for_base(tmp_path):
    model = nearword.train(articles(), epochs=1, buckets=200_000, device="cpu")
    model.save(tmp_path / "model")
    served, whole = Model.open(tmp_path / "model", training=False), nearword.load(tmp_path / "model").stored
    assert served.stored.whole_ngrams is None
    assert served.stored.ngrams.rows.codes.nbytes < whole.whole_ngrams.rows.nbytes / 7
    unseen = ["anarchisms", "albedos", "governmentally"]
    exact = np.array([whole.whole_ngrams.compose(word) for word in unseen])
    assert cosines(vectors_of(served, unseen), exact).min() > 0.98
    nearword.export(served, tmp_path / "model.bin", "fasttext")
    peer, words = fasttext.load_model(str(tmp_path / "model.bin")), [*unseen, "anarchism"]
    assert np.array([peer[word] for word in words]) == pytest.approx(vectors_of(served, words), abs=1e-4)
