"""What the fork server does once, for all jobs. It starts no thread, so that forks start clean."""

import gc

from nearword.jit import load_cached
from nearword.text.languages import Languages
from nearword_worker.process import child  # noqa: F401

load_cached()
Languages.detect(["the", "and", "of"]).zipf("the")  # loads English, which most corpora hold some of
gc.freeze()
gc.set_threshold(50_000)  # a job makes many objects and few cycles
