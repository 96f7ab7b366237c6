import pytest

import nearword
from nearword.text.forms import Forms
from tests.support.catalogue import shop
from tests.support.planted import CLUSTERS, TEXTS, purity, train_model
from tests.support.real_text import articles


def words(neighbours):
    return [word for word, _ in neighbours]


@pytest.fixture(scope="module")
def prose():
    return nearword.train(articles(), epochs=8, threads=1, device="cpu")


def test_forms_are_cut_to_k_after_they_are_sorted_and_filtered():
    stored, word = shop().stored, "ladder"
    families = (forms := stored.parts[Forms]).families.copy()
    families[stored.words.find("drill")] = families[stored.words.find(word)]  # commoner, but less alike
    model = nearword.Model(stored.plus(forms._replace(families=families)))
    nearest, second, *_ = model.forms(word)
    assert model.forms(word, 1) == [nearest]
    assert model.with_lists({"block": [nearest.word]}).forms(word, 1) == [second]


def test_results_are_other_words_and_forms_stand_apart():
    results, raw = words(shop().similar("ladder", 5)), words(shop().similar("ladder", 5, raw=True))
    assert {"stool", "scaffold"} <= set(results) and "ladders" in raw
    assert not {"ladders", "bladder"} & set(results)
    assert words(shop().forms("ladder")) == ["ladders"]
    assert not {"drill", "drills"} <= set(words(shop().similar("grinder", 20)))
    assert not any(map(str.isdigit, "".join(words(shop().similar("paint", 30)))))


def test_on_real_text_few_results_are_look_alikes(prose):
    def look_alikes(raw):
        asked = [word for word in prose.stored.words[200:2200:10] if word.isalpha()]
        found = [
            word[:4] == other[:4] or word in other
            for word in asked
            for other, _ in prose.similar(word, raw=raw)
        ]
        return sum(found) / len(found)

    assert look_alikes(raw=False) < 0.05 < 0.25 < look_alikes(raw=True)


def test_one_of_a_class_is_not_expanded_to_the_others(prose):
    assert {"february", "march", "june"} & set(words(prose.similar("january")))
    assert prose.expand("january", 10, 0)[0].related == []


def test_the_index_finds_what_scoring_every_family_finds(prose):
    asked = prose.stored.words[100:5000:50]
    assert len(prose.stored.parts[nearword.model.parts.NeighbourTable].codes)
    found = [len({*prose.similar(word)} & {*prose.similar(word, 1000)[:10]}) for word in asked]
    assert sum(found) > 0.9 * 10 * len(asked)


@pytest.mark.parametrize("raw", [False, True])
def test_filters(prose, raw):
    def count(word):
        return prose.stored.counts[prose.stored.words.find(word)]

    many = prose.similar("war", 20, raw=raw)
    assert [score for _, score in many] == sorted((score for _, score in many), reverse=True)
    assert prose.similar("war", 20, raw=raw, min_score=many[5].score) == many[:6]
    common = words(prose.similar("war", 20, raw=raw, min_count=400))
    assert len(common) == 20 and min(map(count, common)) >= 400


def test_planted_clusters_with_no_options():
    assert purity(train_model(TEXTS), CLUSTERS, k=8) > 0.99


def test_secrets_in_an_earlier_version_and_rare_identifiers_are_known_and_not_offered():
    secret = "4111-1111-1111-1111"
    model = train_model([*TEXTS, *[f"{CLUSTERS[0][0]} x9 placeholder"] * 3], dim=12).stored
    words_of = [secret if word == "placeholder" else word for word in model.words]
    embeddings = nearword.embeddings.Embeddings(
        words_of, model.counts, model.units, model.ngrams, model.trained
    )
    earlier = nearword.Model(type(model).build(embeddings, model.tokenizer, {}))
    assert earlier.resolve(secret).match == earlier.resolve("x9").match == "exact"
    assert secret not in words(
        earlier.similar("x9", 1000, raw=True) + earlier.analogy("x9", "x9", "x9", 1000)
    )
    assert not {secret, "x9"} & set(words(earlier.similar(CLUSTERS[0][0], 1000)))
    assert secret not in str(earlier.expand("4111-1111").as_dict()) + str(earlier.complete("4111"))


def test_items_are_never_guessed():
    model = nearword.train([text.split() for text in TEXTS], items=True, dim=12, epochs=3, device="cpu")
    typo = CLUSTERS[0][0] + CLUSTERS[0][0][-1]
    with pytest.raises(nearword.NearwordError, match="no vector"):
        model.similar(typo)
    assert model.expand(typo).corrected == typo
    assert model.similar(CLUSTERS[0][0]) == model.similar(CLUSTERS[0][0], raw=True)
