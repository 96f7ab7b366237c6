"""Skip-gram, CBOW and fastText with negative sampling: some bags of input rows predict a word.

The window's vectors live in a ring. A word's rows are combined once, as it enters, and its whole change
is added back to them once, as it leaves. All inputs of a window meet the same negatives, so that the
arithmetic is a small matrix product. Threads share the tables without locks.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from nearword.arrays import Floats, Ids
from nearword.corpus.encoding.interner import BREAK
from nearword.intrinsics import prefetch, prefetch_row
from nearword.jit import compiled
from nearword.training.bags import Bags
from nearword.training.cpu.simd import (
    GROUP,
    TARGETS,
    Table,
    add_scaled,
    load_row,
    logistic_step,
    store_row,
    zero_row,
)
from nearword.training.sampling import Sampling

AHEAD = 3  # positions by which negatives are drawn and rows are fetched early
_DRAWS_AHEAD = 12

# Without Numba's runtime there are no reference counts, which threads would contend for.
_step = njit(forceinline=True, error_model="numpy", _nrt=False, no_cpython_wrapper=True)


class KernelOptions(NamedTuple):
    words: int
    window: int
    negative: int
    cbow: bool
    summed: bool
    shrink_window: bool
    # A position's kth negative is number `position * fresh + offsets[k]` of one random stream.
    fresh: int
    offsets: NDArray[np.intp]  # ascending


class Composed(NamedTuple):
    """The commonest words' vectors, which are trained in place of their many rows, and now and then hand
    their change over to them. Without n-grams, they are the rows themselves, and there are no `chances`.
    """

    vectors: Table
    handed: Table  # each vector as it was after that
    chances: Ids  # of handing over at a use, as in `Sampling`


class Workspace(NamedTuple):
    """One thread's memory."""

    hidden: Table  # the ring, and then CBOW's combined context
    entered: Table  # the ring's vectors as they came in; its length is a power of two
    slots: NDArray[np.intp]  # of the present context, in `hidden`
    gains: Floats  # for each of `slots`; all 1 unless rows are summed
    drawn: NDArray[np.intp]  # a ring over the stream of negatives; its length is a power of two
    targets: NDArray[np.intp]  # the true word, its negatives, and filling to a multiple of TARGETS
    signs: Floats  # for each of `targets`: 1, -1, or 0 to leave it out


@compiled(error_model="numpy", _nrt=False)
def train_chunk(
    tokens: Ids,
    inputs: Table,
    outputs: Table,
    bags: Bags,
    composed: Composed,
    sampling: Sampling,
    recipe: KernelOptions,
    space: Workspace,
    first_rate: float,
    last_rate: float,
    seed: int,
) -> tuple[float, int]:
    """Returns the summed loss and the number of examples."""
    length = _subsample(tokens, sampling.keep, seed)
    window, loss, examples = recipe.window, 0.0, 0
    slope = (last_rate - first_rate) / length
    drawn, start, end = 0, -1, -1  # `start` and `end` are the BREAKs around the centre
    for centre in range(-window - AHEAD, length + window):
        coming, entering, leaving = centre + window + AHEAD, centre + window, centre - window
        if len(composed.vectors) < len(bags.gains) and coming + 2 * AHEAD < length:
            _prefetch_bags(tokens[coming + 2 * AHEAD], tokens[coming + AHEAD], bags, composed)
        if coming < length and tokens[coming] != BREAK:
            _prefetch_word(tokens[coming], _random(~seed, coming), inputs, bags, composed)
        if 0 <= entering < length and tokens[entering] != BREAK:
            _enter(entering, tokens[entering], inputs, bags, composed, space)
        if 0 <= centre < length:
            while end < centre:
                start, end = end, _next_break(tokens, end + 1, length)
            prefetch_row(outputs, tokens[min(centre + AHEAD, length - 1)])
            word = tokens[centre]
            if word != BREAK and not (recipe.cbow and word >= recipe.words):
                # Eight positions share a draw, so that the processor can foresee their loops.
                reach = 1 + _below(window, _random(~seed, centre >> 3)) if recipe.shrink_window else window
                first, last = max(start + 1, centre - reach), min(end - 1, centre + reach)
                _list_targets(word, centre, recipe, space)
                rate = first_rate + slope * centre
                if not recipe.cbow:
                    count = _list_context(tokens, first, centre, last, bags, recipe, space)
                    loss, examples = loss + _predict(count, outputs, space, rate), examples + count
                elif first < last:
                    loss += _predict_together(tokens, first, centre, last, outputs, bags, recipe, space, rate)
                    examples += 1
        while drawn <= (centre + AHEAD) * recipe.fresh + recipe.offsets[-1]:
            column = _below(len(sampling.noise), _random(seed + length, drawn + _DRAWS_AHEAD))
            prefetch(sampling.noise, 2 * column)
            negative = _negative(sampling.noise, _random(seed + length, drawn))
            space.drawn[drawn & (len(space.drawn) - 1)] = negative
            prefetch_row(outputs, negative)
            drawn += 1
        if 0 <= leaving < length - AHEAD and tokens[leaving + AHEAD] < len(composed.vectors):
            prefetch_row(composed.vectors, tokens[leaving + AHEAD])  # another core may have taken it since
        if leaving >= 0 and tokens[leaving] != BREAK:
            _leave(leaving, tokens[leaving], inputs, bags, composed, space)
            word = tokens[leaving]
            if word < len(composed.chances) and _happens(composed.chances[word], _random(~seed, leaving)):
                _hand_over(word, inputs, bags, composed)
    return loss, examples


@compiled(error_model="numpy", _nrt=False)
def hand_all_over(inputs: Table, bags: Bags, composed: Composed) -> None:
    for _ in range(2):  # the second time only reads what the later words handed over
        for word in range(len(composed.chances)):
            _hand_over(word, inputs, bags, composed)


@_step
def _random(seed: int, number: int) -> Any:
    """The given number of a SplitMix64 stream."""
    bits = np.uint64(seed) + np.uint64(number) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> np.uint64(31)


@_step
def _below(bound: int, bits: Any) -> Any:
    return np.int64(bits >> np.uint64(32)) * bound >> 32


@_step
def _happens(chance: int, bits: Any) -> Any:
    return np.int64(bits & np.uint64(0x7FFFFFFF)) <= chance


@_step
def _subsample(tokens: Ids, keep: Ids, seed: int) -> int:
    length, bits = 0, _random(seed, 0)
    for at in range(len(tokens)):
        word = tokens[np.uint64(length)] = tokens[at]
        bits = bits * np.uint64(0x5851F42D4C957F2D) + np.uint64(1)  # quicker, and its high bits are good
        length += (word == BREAK) | _happens(keep[word], bits >> np.uint64(33))
    return length


@_step
def _next_break(tokens: Ids, at: int, length: int) -> int:
    while at < length and tokens[at] != BREAK:
        at += 1
    return at


@_step
def _prefetch_bags(later: int, sooner: int, bags: Bags, composed: Composed) -> None:
    """The rows push these small tables out of the cache, and each is needed to find the next."""
    prefetch(bags.starts, later)
    prefetch(bags.gains, later)
    prefetch(composed.chances, min(later, len(composed.chances)))
    prefetch(bags.rows, bags.starts[max(sooner, 0)])
    prefetch(bags.weights, bags.starts[max(sooner, 0)])


@_step
def _prefetch_word(word: int, bits: Any, inputs: Table, bags: Bags, composed: Composed) -> None:
    if word < len(composed.vectors):
        prefetch_row(composed.vectors, word)
        if word >= len(composed.chances) or not _happens(composed.chances[word], bits):
            return
        prefetch_row(composed.handed, word)
    for at in range(bags.starts[word], bags.starts[word + 1]):
        prefetch_row(inputs, bags.rows[at])


@_step
def _enter(position: int, word: int, inputs: Table, bags: Bags, composed: Composed, space: Workspace) -> None:
    vector = zero_row(inputs)
    if word < len(composed.vectors):
        vector = load_row(composed.vectors, word)
    else:
        for at in range(bags.starts[word], bags.starts[word + 1]):
            vector = add_scaled(vector, bags.weights[at], load_row(inputs, bags.rows[at]))
    slot = position & (len(space.entered) - 1)
    store_row(space.hidden, slot, vector)
    store_row(space.entered, slot, vector)


@_step
def _leave(position: int, word: int, inputs: Table, bags: Bags, composed: Composed, space: Workspace) -> None:
    slot = position & (len(space.entered) - 1)
    change = add_scaled(load_row(space.hidden, slot), -1, load_row(space.entered, slot))
    if word < len(composed.vectors):
        store_row(composed.vectors, word, add_scaled(load_row(composed.vectors, word), 1, change))
    else:
        share = np.float32(1) / bags.gains[word]
        for at in range(bags.starts[word], bags.starts[word + 1]):
            row = bags.rows[at]
            store_row(inputs, row, add_scaled(load_row(inputs, row), share, change))


@_step
def _hand_over(word: int, inputs: Table, bags: Bags, composed: Composed) -> None:
    change = add_scaled(load_row(composed.vectors, word), -1, load_row(composed.handed, word))
    vector, share = zero_row(inputs), np.float32(1) / bags.gains[word]
    for at in range(bags.starts[word], bags.starts[word + 1]):
        row = add_scaled(load_row(inputs, bags.rows[at]), share, change)
        store_row(inputs, bags.rows[at], row)
        vector = add_scaled(vector, bags.weights[at], row)
    store_row(composed.vectors, word, vector)
    store_row(composed.handed, word, vector)


@_step
def _list_context(
    tokens: Ids, first: int, centre: int, last: int, bags: Bags, recipe: KernelOptions, space: Workspace
) -> int:
    count = 0
    for position in range(first, last + 1):
        word = tokens[np.uint64(position)]
        space.slots[np.uint64(count)] = position & (len(space.entered) - 1)
        if recipe.summed:
            space.gains[count] = bags.gains[word]
        count += (position != centre) & (word < recipe.words)
    return count


@_step
def _negative(noise: Ids, bits: Any) -> Any:
    column = _below(len(noise), bits)
    alias = noise[column, 1]
    return alias + (column - alias) * _happens(noise[column, 0], bits)


@_step
def _list_targets(word: int, position: int, recipe: KernelOptions, space: Workspace) -> None:
    space.targets[0], space.signs[0] = word, 1
    for k in range(recipe.negative):
        number = position * recipe.fresh + recipe.offsets[k]
        negative = space.targets[k + 1] = space.drawn[np.uint64(number & (len(space.drawn) - 1))]
        space.signs[k + 1] = -(negative != word)
    for k in range(recipe.negative + 1, len(space.targets)):
        space.targets[k] = word


@_step
def _predict(count: int, outputs: Table, space: Workspace, rate: float) -> float:
    """Has each of the first `count` slots predict the listed targets."""
    loss = 0.0
    for i in range(0, count, GROUP):
        for k in range(0, len(space.targets), TARGETS):
            loss += logistic_step(
                space.hidden, space.slots, space.gains, i, min(GROUP, count - i),
                outputs, space.targets, space.signs, k, rate,
            )  # fmt: skip
    return loss


@_step
def _predict_together(
    tokens: Ids, first: int, centre: int, last: int,
    outputs: Table, bags: Bags, recipe: KernelOptions, space: Workspace, rate: float,
) -> float:  # fmt: skip
    """CBOW: the context is combined in one slot, and each of its words takes that slot's change."""
    hidden, ring, before = space.hidden, len(space.entered), zero_row(space.hidden)
    share = np.float32(1) if recipe.summed else np.float32(1) / np.float32(last - first)
    for at in range(first, last):
        before = add_scaled(before, share, load_row(hidden, (at + (at >= centre)) & (ring - 1)))
    store_row(hidden, ring, before)
    space.slots[0] = ring
    loss = _predict(1, outputs, space, rate)
    gradient = add_scaled(load_row(hidden, ring), -1, before)
    for at in range(first, last):
        position = at + (at >= centre)
        gain = bags.gains[tokens[position]] if recipe.summed else np.float32(1)
        slot = position & (ring - 1)
        store_row(hidden, slot, add_scaled(load_row(hidden, slot), gain, gradient))
    return loss
