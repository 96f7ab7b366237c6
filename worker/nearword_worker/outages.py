"""A job waits for the database or the storage to come back, since giving up would waste its training."""

import logging
import time
from collections.abc import Callable
from typing import TypeVar

from nearword.errors import Unavailable
from nearword.registry.registry import Registry
from nearword_worker.logs import with_cause

T = TypeVar("T")
_OUTAGES = ("database_outage", "storage_outage")
log = logging.getLogger(__name__)


def patiently(registry: Registry, call: Callable[[], T], give_up: Callable[[], bool] = lambda: False) -> T:
    deadline = time.monotonic() + registry.settings.outage_seconds
    while True:
        try:
            return call()
        except Unavailable as error:
            if error.code not in _OUTAGES or time.monotonic() > deadline or give_up():
                raise
            log.warning("Waiting: %s", with_cause(error))
            time.sleep(min(1, registry.settings.lease_seconds / 20))
