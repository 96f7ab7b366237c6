"""Runs Python code as on a host that has only NumPy, Numba, torch and Triton.

python -m tests.support.bare CODE [ARGUMENT...]
"""

import sys
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def installed_with(name):
    yield canonicalize_name(name)
    for requirement in map(Requirement, metadata.requires(name) or []):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            yield from installed_with(requirement.name)


if __name__ == "__main__":
    present = {"nearword"}.union(*map(installed_with, ("numpy", "numba", "torch", "triton")))
    for module, distributions in metadata.packages_distributions().items():
        ours = module in ("tests", "benchmarks")
        if not ours and present.isdisjoint(map(canonicalize_name, distributions)):
            sys.modules[module] = None
    sys.argv.pop(0)
    exec(sys.argv[0])
