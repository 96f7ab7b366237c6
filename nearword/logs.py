"""One line of JSON for each event, or plain text on a terminal."""

import json
import logging
import sys
from collections.abc import Mapping
from contextvars import ContextVar
from datetime import UTC, datetime
from types import MappingProxyType

# What every line logged in this request or job carries, such as its id.
log_context: ContextVar[Mapping[str, str]] = ContextVar("log_context", default=MappingProxyType({}))


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        facts = {**log_context.get(), **getattr(record, "facts", {})}
        if sys.stderr.isatty():
            shown = "".join(f" {name}={value!r}" for name, value in facts.items())
            return f"{self.formatTime(record, '%X')} {record.levelname} {super().format(record)}{shown}"
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        if record.exc_info:
            facts["exception"] = self.formatException(record.exc_info)
        return json.dumps(line | facts)


def start_logging(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    logging.basicConfig(level=level, handlers=[handler], force=True)
    logging.captureWarnings(True)
    # httpx would log the webhook's URL.
    for chatty in ("alembic", "celery", "faiss", "httpcore", "httpx", "numba"):
        logging.getLogger(chatty).setLevel(logging.WARNING)


def with_cause(error: BaseException) -> str:
    """For operators: callers are not shown the cause, which names hosts and paths."""
    cause = str(error.__cause__ or "").partition("\n")[0]
    return f"{error} {cause}".strip()
