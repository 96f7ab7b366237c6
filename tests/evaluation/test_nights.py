"""Good and bad nights for a small shop, through a job's own steps and with no evaluation set."""

import random
import shutil
from dataclasses import replace

import pytest

from nearword.db.jobs import JobRequest, new_job_id
from nearword.model.parts import Parts
from nearword.model.stored import StoredModel
from nearword.progress import no_progress
from nearword.storage.keys import upload_key
from nearword_worker.steps.pipeline import do_job
from tests.support.planted import planted_clusters
from tests.support.registry import damage, open_registry

ERROR = "Error: the upstream service timed out"
BRANDS, *DEPARTMENTS, SEASON = planted_clusters(10, 40)


def titles(count, seed=0, departments=DEPARTMENTS):
    """A brand, then words of one department in the order of its list."""
    chance = random.Random(seed)
    return [
        " ".join([chance.choice(BRANDS), *(words[at] for at in sorted(chance.sample(range(40), 8)))])
        for words in chance.choices(departments, k=count)
    ]


def shuffled(texts):
    words = " ".join(texts).split()
    random.Random(texts[0]).shuffle(words)
    return [" ".join(words[at : at + 9]) for at in range(0, len(words), 9)]


def branded(texts, brands):
    return [text for text in texts if text.split()[0] in brands]


SHOP = titles(2000)


def night(registry, texts, promote="gated", base=None, kind="train", **options):
    """What the gate said."""
    job_id = new_job_id()
    registry.uploads.begin(job_id)
    with registry.store.scratch(job_id) as folder:
        (folder / "0").write_text("\n".join(texts))
        registry.store.put(folder, upload_key(job_id))
    options = {"dim": 12, "epochs": 8, "text_dim": 8, "threads": 1, "device": "cpu"} | options
    request = JobRequest(files=["export.txt"], options=options, promote=promote, base=base)
    job = registry.jobs.claim(registry.jobs.submit(job_id, kind, "shop", request).id)
    with registry.store.scratch(new_job_id()) as scratch:
        do_job(registry, job, scratch, no_progress, {})
    return " ".join(registry.jobs.get(job_id).held_back or [])


@pytest.fixture(scope="module")
def first_night(tmp_path_factory):
    registry = open_registry(tmp_path_factory.mktemp("first"))
    night(registry, SHOP)
    registry.database.close()
    return registry.settings.data_dir


@pytest.fixture
def shop(first_night, tmp_path):
    """It keeps no earlier version, so the gate must do without them."""
    return open_registry(shutil.copytree(first_night, tmp_path / "data"), keep_versions=1)


@pytest.fixture
def upgraded(shop):
    """As an earlier release left it: with no sample of its text, and nothing said of repeats."""
    folder = shop.store.fetch(shop.versions.catalog().live("shop")[0].location)
    stored = StoredModel.open(folder)
    del stored.origin["corpus"]["repeats"], stored.origin["tokens_inherited"]
    shutil.rmtree(folder)
    replace(stored, parts=Parts()).write(folder)
    return shop


BAD = {
    "shuffled": (shuffled(SHOP), "shuffled"),
    "error rows": (SHOP[:1100] + [ERROR] * 900, "repeated 900 times"),
    "added error rows": (SHOP + [ERROR] * 110_000, "repeated 110,000 times"),
    "error rows with ids": (SHOP + [f"{ERROR} {at}" for at in range(1500)], "repeated in"),
    "lost brands": (branded(SHOP + SHOP[:40] * 8, BRANDS[6:]), "have vanished: “"),
    "truncated": (SHOP[:1200], "shrank"),
}
HEALTHY = {
    "churn": SHOP[200:] + titles(200, 1),
    "all new titles": titles(2000, 1),
    "a season": SHOP + titles(250, 1, [SEASON]),
    "past a threshold": titles(6000),
    "a lost brand": branded(SHOP, BRANDS[1:]),
}


@pytest.mark.parametrize("live", ["shop", "upgraded"])
@pytest.mark.parametrize(("texts", "reason"), BAD.values(), ids=BAD)
def test_a_bad_night_is_held_back_and_named(request, live, texts, reason):
    assert reason in night(request.getfixturevalue(live), texts)


@pytest.mark.parametrize("live", ["shop", "upgraded"])
@pytest.mark.parametrize("texts", HEALTHY.values(), ids=HEALTHY)
def test_a_healthy_night_goes_live(request, live, texts):
    assert night(request.getfixturevalue(live), texts, seed=2) == ""


def test_words_shuffled_within_documents_are_noticed(shop):
    assert "word order" in night(shop, [shuffled([text])[0] for text in SHOP])


def test_another_tokeniser_is_no_loss_and_hides_none(shop):
    endings = ["l'eau", "l'air", "Large", "4x4,2", ""]
    texts = [f"{text} {endings[at % 5]}" for at, text in enumerate(SHOP)]
    shop.versions.delete_model("shop")
    night(shop, texts, tokenizer="whitespace")
    assert "vanished" in night(shop, branded(texts, BRANDS[6:]))
    assert night(shop, texts) == ""


def test_options_are_judged_by_their_result(shop):
    assert "poorly trained" in night(shop, SHOP, lr=0.001, epochs=1)
    assert night(shop, SHOP, algorithm="cbow", dim=20, epochs=20) == ""


def test_a_slow_decline_is_caught_and_a_promotion_accepts_it(shop):
    assert [bool(night(shop, SHOP[:size])) for size in (1800, 1600, 1400)] == [False, False, True]
    shop.versions.promote("shop", 4)
    assert night(shop, SHOP[:1350]) == ""


@pytest.mark.parametrize("kind", ["shuffled", "added error rows", "error rows with ids"])
def test_a_clean_export_follows_a_bad_one_that_was_forced_live(shop, kind):
    night(shop, BAD[kind][0], "always")
    assert night(shop, SHOP) == ""


def test_a_placeholder_that_was_accepted_may_stay(shop):
    night(shop, SHOP + ["No description"] * 1500, "always")
    assert night(shop, SHOP + ["No description"] * 1700) == ""


def test_a_season_may_end(shop):
    season = HEALTHY["a season"]
    assert [night(shop, texts) for texts in (season, season, SHOP)] == ["", "", ""]


def test_base_runs_are_compared_with_base_runs_and_rebuilds_with_rebuilds(shop):
    days = [titles(900, seed, [*DEPARTMENTS, SEASON, SEASON]) for seed in range(1, 5)]
    assert [night(shop, day, base="shop") for day in days[:3]] == ["", "", ""]
    assert "new text shrank" in night(shop, days[3][:200], base="shop")
    assert "shuffled" in night(shop, shuffled(days[3]), base="shop")
    assert "corpus shrank" in night(shop, SHOP[:1200])
    assert night(shop, SHOP) == ""
    assert "new text shrank" in night(shop, days[3][:200], base="shop")


def test_a_day_on_one_subject_goes_live(shop):
    assert night(shop, titles(600, 1, DEPARTMENTS[:1]), base="shop") == ""


def test_imports_are_gated_too_and_serve_as_a_base(shop):
    live, chance = shop.open_version("shop").stored, random.Random(0)

    def file(vectors):
        return [" ".join([word, *map(str, row)]) for word, row in zip(live.words, vectors, strict=True)]

    noise = [[chance.gauss(0, 1) for _ in range(12)] for _ in live.words]
    assert "poorly trained" in night(shop, file(noise), kind="import")
    assert night(shop, file(live.units), kind="import") == ""
    assert night(shop, branded(SHOP, BRANDS[20:]), base="shop") == ""


def test_a_live_version_whose_sample_is_damaged_is_still_compared_with(shop):
    damage(shop, "shop", "base_sample_tokens.npy")
    assert "shrank" in night(shop, SHOP[:1200])


def test_deleting_the_model_takes_its_words_out_of_the_reasons(shop):
    assert "upstream" in night(shop, BAD["error rows"][0])
    shop.versions.delete_model("shop")
    assert "upstream" not in str(shop.jobs.recent(10))
