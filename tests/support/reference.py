"""The models' losses written plainly in torch, so that autograd gives their gradients.

At a small learning rate, a pass over a chunk moves the tables by the rate times the gradient of the
chunk's whole loss, in whatever order a back end takes its steps.
"""

from pathlib import Path

import numpy as np
import torch

from nearword.limits import Limits
from nearword.options import Options
from nearword.text.encoded import EncodedCorpus
from nearword.text.interner import BREAK
from nearword.text.ngrams import NgramScheme
from nearword.training.trainer import pose

WORDS = ["where", "here", "there", "her", "car", "cars", "banana", "a", "noise"]
NOISE = len(WORDS) - 1
START, STOP = len(WORDS), len(WORDS) + 1
TOKENS = [0, 1, 2, 3, 4, 0, 0, 5, 6, 7, 1, NOISE, 2, 4, BREAK, 3, BREAK, BREAK, 5, 6, 2]


def small_problem(**given):
    """Random tables, nothing subsampled, whole windows, and NOISE as every negative."""
    options = Options(**{"dim": 12, "sample": 0, "shrink_window": False} | given).for_corpus(100, len(WORDS))
    corpus = EncodedCorpus(Path(), WORDS, np.full(len(WORDS), 10), 1, 100)
    problem, layout = pose(corpus, options, Limits())
    problem.sampling.noise[:] = -1, NOISE
    random = np.random.default_rng(0)
    scale = options.dim**-0.25
    for table in (problem.inputs, problem.outputs):
        table[:, : options.dim] = random.normal(0, scale, (len(table), options.dim))
    if options.combine == "sum":
        # Keeps a step on a sum of many rows small beside the sum, yet well above float32's rounding.
        problem.inputs[:] /= 200 if options.subwords else 10
        problem.outputs[:] /= 20 if options.subwords else 10
    return problem, layout


def plain_bags(problem, layout):
    """Each token's rows with none merged, as indexes into the returned list of the rows standing for them."""
    options, standing = problem.options, [*layout.word_rows, *layout.bucket_rows]
    bags = [[word] for word in range(len(WORDS))]
    if options.subwords:
        scheme = NgramScheme(options.min_n, options.max_n, options.buckets)
        for bag, word in zip(bags, WORDS, strict=True):
            bag += list(len(WORDS) + np.searchsorted(layout.buckets, scheme.hash([word])[1]))
    for marker in range(len(WORDS), len(problem.outputs)):
        bags.append([len(standing)])
        standing.append(problem.bags.rows[problem.bags.starts[marker]])
    return bags, standing


def examples(tokens, options):
    """(input tokens, predicted token) for each example."""
    documents = np.split(tokens, np.flatnonzero(np.array(tokens) == BREAK))
    for document in (list(document[document != BREAK]) for document in documents):
        for at, word in enumerate(document):
            context = document[max(0, at - options.window) : at] + document[at + 1 : at + 1 + options.window]
            if word >= START or not context:
                continue
            yield from [(context, word)] if options.cbow else [([word], other) for other in context]


def negative_sampling_loss(hidden, outputs, word, options):
    loss = -torch.nn.functional.logsigmoid(hidden @ outputs[word])
    if word != NOISE:
        loss -= options.negative * torch.nn.functional.logsigmoid(-hidden @ outputs[NOISE])
    return loss


def check_against_autograd(open_backend, tokens=TOKENS, loss_of=negative_sampling_loss, **given):
    problem, layout = small_problem(**given)
    options, (bags, standing) = problem.options, plain_bags(problem, layout)
    inputs = torch.tensor(problem.inputs[standing], dtype=torch.float64, requires_grad=True)
    outputs = torch.tensor(problem.outputs, dtype=torch.float64, requires_grad=True)

    def combined(vectors):
        # As in word2vec and fastText, each term of a mean takes the undivided gradient.
        total = vectors.sum(0)
        return total if options.combine == "sum" else total + (vectors.mean(0) - total).detach()

    losses = [
        loss_of(combined(torch.stack([combined(inputs[bags[at]]) for at in context])), outputs, word, options)
        for context, word in examples(tokens, options)
    ]
    sum(losses).backward()

    rate, backend = 2e-5, open_backend(problem)
    loss = backend.train(np.array(tokens, np.int32), rate, rate, 7)
    backend.sync()
    assert loss.examples == len(losses)
    np.testing.assert_allclose(loss.total, sum(losses).item(), rtol=1e-2)
    for after, before in ((problem.inputs[standing], inputs), (problem.outputs, outputs)):
        gradient = before.grad.numpy()
        moved = (before.detach().numpy() - after) / rate
        assert np.linalg.norm(moved - gradient) < 0.02 * np.linalg.norm(gradient)
