"""Turns embeddings into a version: align, index, score, compare with the live one, store, commit."""

from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from nearword.db.jobs import NOT_ASKED, Job
from nearword.db.versions import RECENT, Candidate, LiveVersionChanged
from nearword.errors import NearwordError
from nearword.evaluation.changes import compare, rule_changes
from nearword.evaluation.gate import objections, shrinkage
from nearword.evaluation.recent import Recent
from nearword.evaluation.scores import Score, score
from nearword.lookups import Model
from nearword.model.alignment import rotate_onto
from nearword.progress import Progress
from nearword.registry import Registry
from nearword.search.building.unindexed import UnindexedModel
from nearword.storage.keys import model_key


def publish(
    registry: Registry,
    job: Job,
    learned: UnindexedModel,
    scratch: Path,
    progress: Progress,
    facts: dict[str, Any],
) -> None:
    for turn in count():
        candidate = _candidate(
            registry, job, learned, scratch / "model", model_key(job.id, job.attempt, turn), progress
        )
        with suppress(LiveVersionChanged):
            registry.versions.publish(job, candidate, **facts)
            return


def _candidate(
    registry: Registry, job: Job, learned: UnindexedModel, folder: Path, key: str, progress: Progress
) -> Candidate:
    live_version, live, remembered = _live(registry, job.model)

    progress("indexing", 0)
    # An import must give its file's own vectors, so it is never rotated.
    aligned = live is not None and job.kind == "train" and rotate_onto(learned.embeddings, live.stored)
    learned.indexed().write(folder)
    model = Model.open(folder, registry.limits)
    model.stored.index.search(model.stored.units[:1].copy(), 1)  # it reloads and answers

    progress("evaluating", 0)
    sets = registry.evaluation_sets.of(job.model)
    scores, description, changes = _scores(model, sets), model.stored.describe(), None
    if live:
        before = _scores(live, sets)  # not its stored scores, which an earlier release may have made
        recent = Recent.of(remembered, live.stored, model.stored)
        changes = compare(model.stored, live.stored, aligned, recent, learned.new_text)
        changes |= {
            "compared_with": live_version,
            "rules": rule_changes(model, live),
            "scores": {name: {"before": before[name], "after": scores[name]} for name in sets},
        }
        description[RECENT] = recent.after(model.stored, live.stored, bool(shrinkage(changes)))
    held_back = {
        "always": [],
        "never": [NOT_ASKED],
        "gated": objections(changes) if changes else [],
    }[job.request.promote]

    progress("publishing", 0)
    registry.store.put(folder, key)
    return Candidate(key, description, scores, live_version, changes, held_back)


def _live(registry: Registry, name: str) -> tuple[int | None, Model | None, dict[str, Any] | None]:
    """Its number, itself, and what the gate remembers of the versions before it."""
    for located in registry.versions.catalog().live(name):
        for training in (True, False):  # for its sample of text; it still answers if only that is damaged
            try:
                live = registry.open_model(located.location, training)
                return located.version, live, registry.versions.description(located).get(RECENT)
            except NearwordError as error:
                if error.code not in ("damaged_model", "missing_files", "removed_version"):
                    raise
        return located.version, None, None  # retraining is the cure, so it must not be refused
    return None, None, None


def _scores(model: Model, sets: dict[str, Any]) -> dict[str, Score]:
    return {name: score(model, **content) for name, content in sets.items()}
