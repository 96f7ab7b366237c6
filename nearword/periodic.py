"""Work that is repeated in the background, and outlasts its own failures."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from nearword.errors import NearwordError
from nearword.logs import with_cause

_STOP_SECONDS = 5
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PeriodicTask:
    work: Callable[[], object]
    seconds: float  # between runs
    wake: threading.Event = field(default_factory=threading.Event)  # cuts the wait short

    def repeat(self, stopping: threading.Event) -> None:
        failure = None
        while not stopping.is_set():
            try:
                self.work()
                failure = None
            except Exception as error:
                if str(error) != failure:  # an outage is logged once
                    unexpected = not isinstance(error, NearwordError)
                    log.error("%s: %s", self.work.__qualname__, with_cause(error), exc_info=unexpected)
                failure = str(error)
            if self.wake.wait(self.seconds):
                self.wake.clear()


@contextmanager
def running(tasks: list[PeriodicTask], stopping: threading.Event) -> Iterator[None]:
    """Each in its own thread, so that one which hangs on a frozen server holds up no other, nor the exit."""
    threads = [threading.Thread(target=task.repeat, args=(stopping,), daemon=True) for task in tasks]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        for task in tasks:
            task.wake.set()
        deadline = time.monotonic() + _STOP_SECONDS
        for thread in threads:
            thread.join(max(0, deadline - time.monotonic()))
