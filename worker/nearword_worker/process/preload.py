"""What the fork server does once, for all jobs. It starts no thread, so that forks start clean."""

import gc

from nearword.corpus.encoding.interner import scan
from nearword_worker.process import child  # noqa: F401

scan(b"")  # Numba sets itself up on its first call
gc.freeze()
