"""A job waits for the database or the storage to come back, since giving up would waste its training."""

import logging
import threading

from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception,
    stop_after_attempt,
    stop_after_delay,
    stop_when_event_set,
    wait_fixed,
)

from nearword.errors import Unavailable
from nearword.logs import with_cause
from nearword.settings import Settings

NO_RETRIES = Retrying(stop=stop_after_attempt(1), reraise=True)
log = logging.getLogger(__name__)


def outage_retries(settings: Settings, stopping: threading.Event | None = None) -> Retrying:
    return Retrying(
        retry=retry_if_exception(_is_outage),
        stop=stop_after_delay(settings.outage_seconds) | stop_when_event_set(stopping or threading.Event()),
        wait=wait_fixed(min(1, settings.lease_seconds / 20)),
        before_sleep=_log_wait,
        reraise=True,
    )


def _is_outage(error: BaseException) -> bool:
    return isinstance(error, Unavailable) and error.code in ("database_outage", "storage_outage")


def _log_wait(state: RetryCallState) -> None:
    if error := state.outcome and state.outcome.exception():
        log.warning("Waiting: %s", with_cause(error))
