"""The models' losses written plainly in torch, so that autograd gives the step that a back end must take."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import cross_entropy, logsigmoid

from nearword.arrays import Floats, Ids
from nearword.corpus.encoding.encoded import EncodedCorpus
from nearword.corpus.encoding.interner import BREAK
from nearword.limits import Limits
from nearword.options import Options
from nearword.text.ngrams import NgramScheme
from nearword.training.backend import Loss
from nearword.training.options import for_corpus
from nearword.training.tasks import prepare_task

WORDS = ["where", "here", "there", "her", "car", "cars", "banana", "a", "noise"]
NOISE = len(WORDS) - 1
START, STOP = len(WORDS), len(WORDS) + 1
_TOLERANCE = 0.02


class Reference:
    """A small task with nothing left to chance: no subsampling, whole windows, NOISE as every negative."""

    def __init__(self, options: Options, tokens: Ids) -> None:
        self.options = for_corpus(replace(options, sample=0, shrink_window=False), 100, len(WORDS))
        self.tokens = tokens
        corpus = EncodedCorpus(Path(), WORDS, np.full(len(WORDS), 10), 1, 100)
        self.task, self._layout = prepare_task(corpus, self.options, Limits())
        self.task.sampling.noise[:] = -1, NOISE
        self._bags, self._input_rows = self._plain_bags()
        self._reads, self._predicts = self._examples()

    def randomise(self, deviation: float) -> None:
        random, dim = np.random.default_rng(0), self.options.dim
        for table in (self.task.inputs, self.task.outputs):
            table[:, :dim] = random.normal(0, deviation, (len(table), dim))

    def differentiate(self) -> float:
        """Works out the loss and gradients at the task's present tables. Returns the scores' deviation."""
        inputs = torch.tensor(self.task.inputs[self._input_rows], dtype=torch.float64, requires_grad=True)
        outputs = torch.tensor(self.task.outputs, dtype=torch.float64, requires_grad=True)
        scores = self._combined(self._reads, self._combined(self._bags, inputs)) @ outputs.T
        if self.options.loss == "softmax":
            classes = len(WORDS) if self.options.cbow else None
            loss = cross_entropy(scores[:, :classes], self._predicts[:, :classes], reduction="sum")
        else:
            negatives = self.options.negative * (self._predicts.sum(1) - self._predicts[:, NOISE])
            loss = -(self._predicts * logsigmoid(scores)).sum() - negatives @ logsigmoid(-scores[:, NOISE])
        loss.backward()
        self._loss = Loss(loss.item(), int(self._predicts.sum()))
        self._gradients = inputs.grad.numpy(), outputs.grad.numpy()
        return scores.std().item()

    def fault(self, loss: Loss, input_step: Floats, output_step: Floats, passes: int = 1) -> str | None:
        """How a back end's result departs from the reference. Steps are changes divided by the rate."""
        if loss.examples != passes * self._loss.examples:
            return f"it counted {loss.examples} examples, not {passes * self._loss.examples}"
        if not abs(loss.total / passes / self._loss.total - 1) < _TOLERANCE / 2:
            return f"its loss is {loss.total:.5g}, not {passes * self._loss.total:.5g}"
        steps = {"input": input_step[self._input_rows], "output": output_step}
        for (table, step), gradient in zip(steps.items(), self._gradients, strict=True):
            # Row by row, or the row of NOISE would hide all others.
            sizes = np.linalg.norm(gradient, axis=1)
            errors = np.linalg.norm(step / passes + gradient, axis=1) / sizes.clip(
                np.median(sizes[sizes > 0])
            )
            if not errors.max() < _TOLERANCE:
                return f"its change to an {table} row is off by {errors.max():.0%}"
        return None

    def _combined(self, counts: torch.Tensor, vectors: torch.Tensor) -> torch.Tensor:
        total = counts @ vectors
        if self.options.combine == "sum":
            return total
        # As in word2vec and fastText, each term of a mean takes the undivided gradient.
        return total + (total / counts.sum(1, keepdim=True) - total).detach()

    def _plain_bags(self) -> tuple[torch.Tensor, list[int]]:
        """How often each token holds each row when none are merged, and the rows that stand for those."""
        options, layout, tokens = self.options, self._layout, len(self.task.outputs)
        marker_rows = layout.bags.rows[layout.bags.starts[len(WORDS) : tokens]]
        bags = np.eye(tokens, tokens + len(layout.buckets))
        if options.subwords:
            scheme = NgramScheme(options.min_n, options.max_n, options.buckets)
            for bag, word in zip(bags, WORDS, strict=False):
                np.add.at(bag, tokens + np.searchsorted(layout.buckets, scheme.hash([word])[1]), 1)
        return torch.tensor(bags), [*layout.word_rows, *marker_rows, *layout.bucket_rows]

    def _examples(self) -> tuple[torch.Tensor, torch.Tensor]:
        """For each window, how often it reads each token and how often it predicts each."""
        window, one_hot, centres, contexts = self.options.window, np.eye(len(self.task.outputs)), [], []
        for part in np.split(self.tokens, np.flatnonzero(self.tokens == BREAK)):
            document = part[part != BREAK].tolist()
            for at, word in enumerate(document):
                context = document[max(0, at - window) : at] + document[at + 1 : at + 1 + window]
                if word < START and context:
                    centres.append(one_hot[word])
                    contexts.append(one_hot[context].sum(0))
        centre, around = torch.tensor(np.array(centres)), torch.tensor(np.array(contexts))
        return (around, centre) if self.options.cbow else (centre, around)
