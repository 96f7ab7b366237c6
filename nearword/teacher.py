"""Asks a sentence encoder about a corpus's words and passages. Only a job loads one."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec

import numpy as np

from nearword.arrays import Floats
from nearword.corpus.encoding.interner import BREAK
from nearword.errors import Unavailable
from nearword.model.parts import Sample
from nearword.progress import Progress
from nearword.search.building.teacher_fit import Taught, anchors_of
from nearword.search.building.unindexed import UnindexedModel

_CORPUS_WORDS, _LANGUAGE_WORDS = 40_000, 20_000
_TOKENS = 700_000  # of passages
_BATCH_CHARACTERS = 100_000  # between reports of progress


class Teacher:
    def __init__(self, name: str, device: str) -> None:
        if not find_spec("sentence_transformers"):
            raise Unavailable(
                "no_teacher",
                "`teacher` needs sentence-transformers. Install nearword[teacher] on the worker.",
            )
        from sentence_transformers import SentenceTransformer

        try:
            self._encoder = SentenceTransformer(name, device=device, trust_remote_code=False)
        except Exception as error:  # the hub, transformers and torch each have their own kinds
            cause = str(error).partition("\n")[0][:300]
            raise Unavailable(
                "no_teacher",
                f"The teacher {name!r} cannot be loaded: {cause} Check its name, and that the worker "
                "reaches the model hub; or download it, and name its folder.",
            ) from error

    def teach(self, model: UnindexedModel, progress: Progress) -> UnindexedModel:
        """The model with the teacher's vectors, and with the common words of its languages as known words."""
        own, tokens = model.embeddings.words, model.parts[Sample].tokens[:_TOKENS]
        held = np.count_nonzero(model.embeddings.counts[:_CORPUS_WORDS])
        asked = [*range(held), *np.flatnonzero(model.embeddings.counts == 0)[:_LANGUAGE_WORDS].tolist()]
        common = model.languages.commonest(_LANGUAGE_WORDS) if model.languages else []
        common = [model.tokenizer.normalized(word) for word in common if word.isalpha() and len(word) > 1]
        known = set(own)
        new = [word for word in dict.fromkeys(common) if word not in known]
        passages = [
            " ".join([own[at] for at in part[:-1]])
            for part in np.split(tokens, np.flatnonzero(tokens == BREAK) + 1)[:-1]
        ]

        vectors = self._encoded([*(own[at] for at in asked), *new, *passages], progress)
        of_own, of_new, of_passages = np.split(vectors, [len(asked), len(asked) + len(new)])
        words = np.zeros((len(own), vectors.shape[1]), np.float32)
        words[asked] = of_own
        if new:
            anchors = anchors_of(of_new, of_own[:held])
            anchors.resize((len(new), len(own)))
            model = model.with_known_words(new, anchors)
        return replace(model, taught=Taught(np.vstack([words, of_new]), of_passages))

    def _encoded(self, texts: Sequence[str], progress: Progress) -> Floats:
        # Sorted by length, batches need little padding.
        order = np.argsort([len(text) for text in texts], kind="stable")
        done = np.cumsum([len(texts[at]) + 10 for at in order])
        parts, count = [], 0
        for part in np.split(order, np.flatnonzero(np.diff(done // _BATCH_CHARACTERS)) + 1):
            progress("teaching", done[count] / done[-1])
            size = max(8, min(512, 8000 // (len(texts[part[-1]]) + 10)))
            batch = [texts[at] for at in part]
            parts.append(
                self._encoder.encode(
                    batch, batch_size=size, normalize_embeddings=True, show_progress_bar=False
                )
            )
            count += len(part)
        return np.vstack(parts, dtype=np.float32)[np.argsort(order)]
