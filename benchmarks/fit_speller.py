"""Fits the speller's weights and writes them into the package.

    python -m benchmarks.fit_speller MODEL... --hold-out SET...

Each MODEL is the folder of a trained model; the first is English. Its misspellings come from the `codespell`
package, and all the models also get generated ones. Real but unseen words are the corpus's rare words, the
language's listed ones and codespell's corrections. No word that a held-out set asks about is used.
"""

import argparse
import json
import random
import string
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import numpy as np
import torch

from benchmarks.typos import mistype
from nearword.embeddings import Embeddings
from nearword.evaluation.sets import read_evaluation_set
from nearword.model.index.spelling import ID
from nearword.model.parts import Waiting
from nearword.model.stored import StoredModel
from nearword.search.spelling.speller import FEATURES, WEIGHTS_FILE, Speller
from nearword.text.languages import Languages
from nearword.text.letters import fold

# Vocabularies are cut to several sizes, so that the weights suit small models too.
MISSPELLINGS_AT_SIZE = {300: 1000, 3000: 3000, 20_000: 6000, None: 30_000}
OTHER_MODELS_SHARE = 0.4
NEW_WORDS_PER_MISSPELLING = 0.62
HIDDEN_UNITS, EPOCHS = 32, 30


def codespell_pairs():
    lines = (files("codespell_lib") / "data/dictionary.txt").read_text("utf-8").splitlines()
    pairs = (line.split("->") for line in lines)
    return [(typo, meant) for typo, meant in pairs if typo.isalpha() and meant.isalpha() and meant.islower()]


def examples(stored, size, wanted, pairs, sources, chance):
    """Yields the features of each example's readings, which of them is right, and its weight."""
    words = stored.words[: size or stored.held]
    embeddings = Embeddings(words, stored.counts[: len(words)], np.ones((len(words), 1), np.float32))
    cut = StoredModel.build(embeddings, stored.tokenizer, {}, stored.languages)
    speller, known = Speller(cut, cut.languages.zipfs(words)), set(words)

    def some(items, count):
        unseen = [item for item in items if item[0] not in known]
        return chance.sample(unseen, min(len(unseen), int(count)))

    chosen = some([pair for pair in pairs if pair[1] in known], wanted)
    drawn = chance.choices(words, np.sqrt(cut.counts), k=int(wanted * (0.2 if pairs else 1)))
    chosen += some(
        [(mistype(word, chance), word) for word in drawn if word.isalpha() and len(fold(word)) > 3], wanted
    )
    new = len(chosen) * NEW_WORDS_PER_MISSPELLING
    chosen += some([(fold(word), word) for word in words if fold(word).isascii()], wanted / 50)
    for source in sources:
        chosen += some([(word, None) for word in source], new / len(sources))
    noise = (
        "".join(chance.choices(string.ascii_lowercase, k=chance.randint(4, 9))) for _ in range(int(wanted))
    )
    chosen += some([(word, None) for word in noise], new / 10)
    for typed, meant in chosen:
        found, features = speller.readings(typed)
        if ids := found[:, ID].tolist():
            at = cut.words.find(meant) if meant else None
            # A misspelling that the language's list holds is one that people often make.
            weight = 1 + cut.languages.zipf(typed) ** 2.5 if meant and pairs else 1.0
            yield features.astype(np.float32), ids.index(at) if at in ids else len(ids), weight


def fit(cases):
    """Maximum likelihood of a softmax over each example's readings."""
    torch.manual_seed(0)
    stacked = np.concatenate([rows for rows, _, _ in cases])
    mean, spread = stacked.mean(axis=0), stacked.std(axis=0) + 1e-3
    rows, sizes = torch.tensor((stacked - mean) / spread), torch.tensor([len(case[0]) for case in cases])
    starts, right, weights = sizes.cumsum(0) - sizes, *map(torch.tensor, list(zip(*cases, strict=True))[1:])
    hidden, output = (
        torch.nn.Linear(len(FEATURES), HIDDEN_UNITS),
        torch.nn.Linear(HIDDEN_UNITS, 1, bias=False),
    )
    optimiser = torch.optim.AdamW([*hidden.parameters(), *output.parameters()], weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.02, EPOCHS * (len(cases) // 512 + 1))
    places = torch.arange(sizes.max())
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(cases)).split(512):
            present = places < sizes[batch, None]
            units = hidden(rows[(starts[batch, None] + places)[present]])
            scores = torch.full(present.shape, -torch.inf)
            scores[present] = output(torch.cat([units[:, :1], units[:, 1:].relu()], 1))[:, 0]
            losses = torch.nn.functional.cross_entropy(scores, right[batch], reduction="none")
            optimiser.zero_grad()
            (losses * weights[batch]).mean().backward()
            optimiser.step()
            schedule.step()
    matrix = hidden.weight.detach().numpy().T / spread[:, None]
    bias, last = hidden.bias.detach().numpy() - mean @ matrix, output.weight.detach().numpy()[0]
    return dict(zip(FEATURES, matrix, strict=True)) | {"bias": bias, "output": last}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--hold-out", type=Path, nargs="+", required=True)
    arguments, held_out = parser.parse_args(), set()
    for path in arguments.hold_out:
        rows = read_evaluation_set(path.read_bytes(), path.name)["rows"]
        held_out |= {word for row in rows for cell in row[:2] for word in cell.lower().split()}
    everything, chance, cases = codespell_pairs(), random.Random(1), []
    excluded = held_out | {typo for typo, _ in everything}
    for number, stored in enumerate(map(StoredModel.open, arguments.models)):
        listed = stored.languages.commonest(150_000)
        sources = [
            stored.parts[Waiting].words,
            listed,
            *([] if number else [[meant for _, meant in everything]]),
        ]
        sources = [sorted(set(filter(str.isalpha, source)) - excluded) for source in sources]
        pairs = [] if number else [pair for pair in everything if held_out.isdisjoint(pair)]
        for size, wanted in MISSPELLINGS_AT_SIZE.items():
            wanted *= OTHER_MODELS_SHARE if number else 1
            cases += examples(stored, size, wanted, pairs, sources, chance)
            if not number:  # as for a language that has no list
                cases += examples(
                    replace(stored, languages=Languages()), size, wanted / 4, pairs, sources, chance
                )
    lines = (
        f"{json.dumps(name)}: {json.dumps(row.astype(float).round(4).tolist())}"
        for name, row in fit(cases).items()
    )
    Path(str(WEIGHTS_FILE)).write_text("{\n" + ",\n".join(lines) + "\n}\n")
    print(f"Fitted on {len(cases):,} examples.")


if __name__ == "__main__":
    main()
