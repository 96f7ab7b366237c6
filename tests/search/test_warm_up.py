import subprocess
import sys

from tests.support.catalogue import shop

# In a new process, where no other test has loaded a kernel.
LOOKUPS = """
import sys, nearword
from numba.core.dispatcher import Dispatcher

model = nearword.load(sys.argv[1])
model.warm_up()
load = Dispatcher._compile_for_args
Dispatcher._compile_for_args = lambda kernel, *given: print(kernel.__name__) or load(kernel, *given)
for query in ("shower facet", "stepladder 12in", "cordles drill 18v", "kitchen sing faucet", "zorbly stool"):
    model.expand(query), model.complete(query[:-1]), model.embed([query])
for word in ("ladder", "laddre", "ladderish"):
    model.similar(word), model.similar(word, raw=True, min_count=50), model.analogy("drill", "stool", word)
"""


def test_no_lookup_waits_for_a_kernel_after_warming_up(tmp_path):
    shop().save(tmp_path / "model")
    command = [sys.executable, "-c", LOOKUPS, tmp_path / "model"]
    assert subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout == ""
