"""Tests the GPU back end, and times it beside the CPU kernel and plain PyTorch.

    python -m benchmarks.gpu run [PACKED]
    python -m benchmarks.gpu pack CORPUS PACKED SIMILARITY_FILE...

`run` needs only NumPy, Numba, torch and Triton, and generates a corpus if it is given none. With
TRITON_INTERPRET=1 it runs a tiny form without a GPU, whose speeds mean nothing.
"""

import argparse
from pathlib import Path

from benchmarks.gpu.corpora import pack, unpack


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("run").add_argument("packed", type=Path, nargs="?")
    packing = commands.add_parser("pack")
    packing.add_argument("corpus", type=Path)
    packing.add_argument("packed", type=Path)
    packing.add_argument("sets", type=Path, nargs="+")
    given = parser.parse_args()
    if given.command == "pack":
        pack(given.corpus, given.sets, given.packed)
    else:
        from benchmarks.gpu.trial import run  # imports torch

        run(given.packed and unpack(given.packed))


if __name__ == "__main__":
    main()
