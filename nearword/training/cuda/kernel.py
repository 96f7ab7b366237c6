"""Skip-gram, CBOW and fastText with negative sampling, fused into one Triton kernel.

A program walks its own stretch of the chunk, a tile of positions at a time. It reads the rows that the tile
needs once, keeps them on chip for all the tile's windows, and adds their changes back atomically. Windows
and bags are masks on small matrix products, so all four algorithms run on tensor cores, in TF32.
"""

from typing import Any, TypeAlias

import triton
import triton.language as tl

from nearword.training.options import ResolvedOptions

TILE = tl.constexpr(16)  # positions; the least that `tl.dot` takes
TARGETS = tl.constexpr(64)  # output rows in a round: the words that the tile predicts, then negatives
# Skip-gram meets a wider window in several rounds, because one step on all of it would overshoot.
BAND = tl.constexpr(11)

Block: TypeAlias = tl.tensor
Pointer: TypeAlias = tl.tensor
Reads = tuple[Block, ...]


def kernel_settings(options: ResolvedOptions, width: int) -> dict[str, Any]:
    """All that the kernel is compiled for."""
    return {
        "CBOW": options.cbow,
        "POSITIVES": TILE.value + (0 if options.cbow else BAND.value - 1),
        "MEMBERS": TILE.value if options.algorithm == "skipgram" else 32,
        "WIDTH": width,
        "COLUMNS": 128 if 64 < width <= 128 else 64,  # others would spill registers
        "num_warps": 4,
        "num_stages": 1,  # rows that were fetched ahead would miss this program's own changes
    }


@triton.jit(do_not_specialize=["length", "window", "bands", "rounds", "summed"])
def train_tiles(
    tokens: Pointer,
    firsts: Pointer,
    lasts: Pointer,
    offsets: Pointer,
    rows: Pointer,
    weights: Pointer,
    negatives: Pointer,  # for each tile and round, a word for each target that is not a positive one
    inputs: Pointer,
    outputs: Pointer,
    new_inputs: Pointer,
    new_outputs: Pointer,
    input_caps: Pointer,
    output_caps: Pointer,
    losses: Pointer,  # for each program
    length: int,
    window: int,
    bands: int,
    rounds: int,
    summed: int,
    negative: float,
    first_rate: float,
    last_rate: float,
    CBOW: tl.constexpr,
    POSITIVES: tl.constexpr,  # how many of the targets come from the text
    MEMBERS: tl.constexpr,  # input rows read at once
    WIDTH: tl.constexpr,  # of the tables
    COLUMNS: tl.constexpr,  # of a row held at once
) -> None:
    tiles = tl.cdiv(length, TILE)
    stretch = tl.cdiv(tiles, tl.num_programs(0))
    first_tile = tl.program_id(0) * stretch
    places, slots, columns = tl.arange(0, TILE), tl.arange(0, TARGETS), tl.arange(0, COLUMNS)
    is_positive = slots < POSITIVES
    round_share = bands / rounds
    loss = tl.zeros((TILE, TARGETS), tl.float32)
    for tile in range(first_tile, tl.minimum(tiles, first_tile + stretch)):
        start = tile * TILE
        rate = first_rate + (last_rate - first_rate) * start / length
        # Positions past the end stand in for the last one, and are left out of `positive` below.
        centres = tl.minimum(start + places, length - 1)
        first, last = tl.load(firsts + centres), tl.load(lasts + centres)
        has_window = (start + places < length) & (last > first)
        reads = _reads(offsets, start, centres, first, last, length, window, summed, CBOW)

        for turn in range(rounds):
            if CBOW:
                positions = start + slots
                positive = slots[None, :] == places[:, None]
            else:
                positions = start - window + turn % bands * BAND + slots
                in_band = slots[None, :] - places[:, None]
                positive = (in_band >= 0) & (in_band < BAND) & (positions[None, :] != centres[:, None])
                positive &= (positions[None, :] >= first[:, None]) & (positions[None, :] <= last[:, None])
            positive = (positive & has_window[:, None]).to(tl.float32)
            first_draw = (tile * rounds + turn) * (TARGETS - POSITIVES)
            drawn = tl.load(negatives + first_draw + slots - POSITIVES, ~is_positive, 0)
            met = tl.load(tokens + positions, is_positive & (positions >= 0) & (positions < length), -1)
            targets = tl.where(is_positive, met, drawn)
            # Each positive pair has `negative` negatives' worth of the drawn words, except its own word.
            differs = (targets[:, None] != targets[None, :]) & ~is_positive[None, :]
            pairs = tl.dot(positive.to(tl.float16), differs.to(tl.float16))
            noise = pairs * (negative / (TARGETS - POSITIVES))

            hidden = _compose(inputs, rows, weights, reads, columns, MEMBERS, WIDTH)
            predicted = _load_rows(outputs, targets, columns, WIDTH)
            scores = tl.dot(hidden, tl.trans(predicted))
            for more in range(COLUMNS, WIDTH, COLUMNS):
                more_hidden = _compose(inputs, rows, weights, reads, more + columns, MEMBERS, WIDTH)
                scores += tl.dot(more_hidden, tl.trans(_load_rows(outputs, targets, more + columns, WIDTH)))

            margins = tl.where(is_positive[None, :], scores, -scores)
            small = tl.exp(-tl.abs(margins))
            loss += (positive + noise) * (tl.maximum(-margins, 0) + tl.log(1 + small))
            errors = (positive - noise) * round_share * tl.where(margins < 0, 1, small) / (1 + small)

            rates = tl.minimum(rate, tl.load(output_caps + targets, targets >= 0, 0))
            for done in range(0, WIDTH, COLUMNS):
                if WIDTH > COLUMNS:
                    hidden = _compose(inputs, rows, weights, reads, done + columns, MEMBERS, WIDTH)
                    predicted = _load_rows(outputs, targets, done + columns, WIDTH)
                gradient = tl.dot(errors, predicted)
                change = tl.dot(tl.trans(errors * rates[None, :]), hidden)
                _add_to_rows(new_outputs, targets, done + columns, change, WIDTH)
                _update_inputs(
                    new_inputs, input_caps, rows, reads, done + columns, gradient, rate, MEMBERS, WIDTH
                )
            # The next round reads rows that other threads of this program have just changed.
            tl.debug_barrier()
    tl.store(losses + tl.program_id(0), tl.sum(loss) * round_share)


@triton.jit
def _reads(
    offsets: Pointer,
    start: Block,
    centres: Block,
    first: Block,
    last: Block,
    length: int,
    window: int,
    summed: int,
    CBOW: tl.constexpr,
) -> "Reads":
    """The tile's range of members; then for each position its range, a gap in that, and its scale."""
    begin, end = tl.load(offsets + centres), tl.load(offsets + centres + 1)
    if CBOW:
        reach, gap_begin, gap_end = window, begin, end
        begin, end = tl.load(offsets + first), tl.load(offsets + last + 1)
        scale = 1.0 / tl.where(summed != 0, 1, tl.maximum(last - first, 1))
    else:
        reach, gap_begin, gap_end = 0, end, end
        scale = tl.full((TILE,), 1, tl.float32)
    low = tl.load(offsets + tl.maximum(start - reach, 0))
    high = tl.load(offsets + tl.minimum(start + TILE + reach, length))
    return low, high, begin, end, gap_begin, gap_end, scale


@triton.jit
def _is_read(reads: "Reads", members: Block) -> Block:
    """For each position and each of `members`, 1 or 0."""
    _, _, begin, end, gap_begin, gap_end, _ = reads
    at = members[None, :]
    before, after = at < gap_begin[:, None], at >= gap_end[:, None]
    return ((at >= begin[:, None]) & (at < end[:, None]) & (before | after)).to(tl.float32)


@triton.jit
def _compose(
    inputs: Pointer,
    rows: Pointer,
    weights: Pointer,
    reads: "Reads",
    columns: Block,
    MEMBERS: tl.constexpr,
    WIDTH: tl.constexpr,
) -> Block:
    """Each position's input vector."""
    low, high, _, _, _, _, scale = reads
    hidden = tl.full((TILE, columns.shape[0]), 0, tl.float32)
    for at in range(low, high, MEMBERS):
        members = at + tl.arange(0, MEMBERS)
        mix = _is_read(reads, members) * tl.load(weights + members, members < high, 0)[None, :]
        hidden += tl.dot(mix, _load_rows(inputs, tl.load(rows + members, members < high, -1), columns, WIDTH))
    return hidden * scale[:, None]


@triton.jit
def _update_inputs(
    inputs: Pointer,
    caps: Pointer,
    rows: Pointer,
    reads: "Reads",
    columns: Block,
    gradient: Block,
    rate: Block,
    MEMBERS: tl.constexpr,
    WIDTH: tl.constexpr,
) -> None:
    """Each row takes the undivided gradient of every position that read it."""
    for at in range(reads[0], reads[1], MEMBERS):
        members = at + tl.arange(0, MEMBERS)
        changed = tl.load(rows + members, members < reads[1], -1)
        rates = tl.minimum(rate, tl.load(caps + changed, changed >= 0, 0))
        change = tl.dot(tl.trans(_is_read(reads, members) * rates[None, :]), gradient)
        _add_to_rows(inputs, changed, columns, change, WIDTH)


@triton.jit
def _load_rows(table: Pointer, rows: Block, columns: Block, WIDTH: tl.constexpr) -> Block:
    cells, present = _cells(table, rows, columns, WIDTH)
    # From L2. The L1 cache does not see other programs' changes, and would keep common rows for long.
    return tl.load(cells, present, 0, cache_modifier=".cg")


@triton.jit
def _add_to_rows(table: Pointer, rows: Block, columns: Block, change: Block, WIDTH: tl.constexpr) -> None:
    cells, present = _cells(table, rows, columns, WIDTH)
    tl.atomic_add(cells, change, present, sem="relaxed")


@triton.jit
def _cells(table: Pointer, rows: Block, columns: Block, WIDTH: tl.constexpr) -> "tuple[Pointer, Block]":
    """A negative row is absent. A table may have more than 2**31 cells."""
    starts = table + rows.to(tl.int64)[:, None] * WIDTH
    return starts + columns[None, :], (rows >= 0)[:, None] & (columns < WIDTH)[None, :]
