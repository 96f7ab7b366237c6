"""The models that this process has open, kept in step with the registry and within a bound on memory."""

import gc
import logging
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from nearword.db.catalog import Catalog, Located
from nearword.db.names import parse_reference
from nearword.errors import NearwordError, Unavailable
from nearword.logs import with_cause
from nearword.lookups import Model
from nearword.model.folder import served_bytes, unneeded
from nearword.registry import Registry

POLL_SECONDS = 0.4
_RETRY_SECONDS, _MOST_RETRY_SECONDS = 3, 60
log = logging.getLogger(__name__)


class Served(NamedTuple):
    name: str
    version: int
    model: Model


@dataclass
class _Loaded:
    served: Served
    size: int
    lists: Mapping[str, Any]
    used_at: float = 0
    asked_by_number: bool = False  # otherwise it is closed once its successor answers


class ServedModels:
    """Lookups read a snapshot of the catalog and the lists, so they never wait for SQL."""

    def __init__(self, registry: Registry) -> None:
        self._registry, self._most_bytes = registry, registry.settings.loaded_bytes
        self._catalog, self._lists = Catalog(-1, {}), dict[str, Mapping[str, Any]]()
        self._loaded: dict[str, _Loaded] = {}  # by location; replaced whole, so that readers need no lock
        self._has_room = True  # until a version is closed to make some
        self._answering: dict[str, str] = {}  # each name's last live location that was opened
        self._next_try: dict[str, float] = {}  # by location, after a failure to open
        self._opening: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()
        self._refreshing, self._changing = threading.Lock(), threading.Lock()
        self.refresh()

    def is_in_step(self) -> bool:
        """Whether the database has answered lately."""
        return time.monotonic() - self._refreshed_at < 5 * POLL_SECONDS

    def behind(self) -> int:
        """For how many models the live version cannot be opened, or an earlier one still answers."""
        return sum(
            at not in self._loaded and (at in self._next_try or self._answering.get(name) in self._loaded)
            for name, _, at in self._catalog.live()
        )

    def sizes(self) -> list[int]:
        return [loaded.size for loaded in self._loaded.values()]

    def if_open(self, reference: str) -> Served | None:
        """Never blocks. The version that was live answers until its successor is open."""
        parsed, versions = parse_reference(reference), self._loaded
        loaded = versions.get(self._catalog.locate(parsed).location)
        if not loaded and parsed.version is None:
            loaded = versions.get(self._answering.get(parsed.name, ""))
        if not loaded:
            return None
        loaded.used_at = time.monotonic()
        loaded.asked_by_number |= parsed.version is not None
        return loaded.served

    def get(self, reference: str) -> Served:
        parsed = parse_reference(reference)
        located = self._catalog.locate(parsed)
        try:
            return self._open(located, time.monotonic(), parsed.version is not None)
        except Unavailable:
            self.refresh()  # its files may be gone because it was deleted a moment ago
            if self._catalog.locate(parsed) == located:
                raise
            return self.get(reference)

    def refresh(self, *names: str) -> None:
        """Reads the catalog and the lists, and opens the named models' live versions for the next lookup."""
        if not self._refreshing.acquire(timeout=10):
            raise Unavailable("database_outage", "The database does not answer.")
        try:
            catalog = self._registry.versions.catalog(self._catalog)
            if catalog is not self._catalog:
                self._follow(catalog)
            self._refreshed_at = time.monotonic()
        finally:
            self._refreshing.release()
        if names:
            self.open_ahead(*names)

    def open_ahead(self, *names: str) -> None:
        """Opens the live versions, of these models or of all, that are in use or have room to spare."""
        for located in self._catalog.live(*names):
            name, version, location = located
            before = self._loaded.get(self._answering.get(name, ""))
            if location in self._loaded:
                wanted = self._answering.get(name) != location
            else:
                is_due = bool(names) or time.monotonic() > self._next_try.get(location, 0)
                wanted = is_due and (bool(before) or self._has_room or location in self._next_try)
            if wanted:
                try:
                    self._open(located, before.used_at if before else 0)
                except NearwordError as error:
                    log.warning("Could not open %s@%d: %s", name, version, with_cause(error))

    def _follow(self, catalog: Catalog) -> None:
        known, lists = self._catalog.entries, dict(self._lists)
        for name, entry in catalog.entries.items():
            if name not in known or entry.revision != known[name].revision:
                lists[name] = self._registry.lists.of(name)
        with self._changing:
            self._catalog, self._lists = catalog, lists
            self._keep(self._loaded)

    def _open(self, located: Located, used_at: float, by_number: bool = False) -> Served:
        name, version, location = located
        with self._changing:
            opening = self._opening.setdefault(location, threading.Semaphore())
        with opening:
            loaded = self._loaded.get(location) or self._load(located)
            loaded.used_at = max(loaded.used_at, used_at)
            loaded.asked_by_number |= by_number
            with self._changing:
                if self._catalog.entries[name].live_version == version:
                    self._answering[name] = location
                self._keep(self._loaded | {location: loaded})
        return loaded.served

    def _load(self, located: Located) -> _Loaded:
        name, version, location = located
        began, lists = time.monotonic(), self._lists[name]
        try:
            model = self._registry.open_model(location, training=False).with_lists(lists)
            size = served_bytes(self._registry.store.fetch(location, without=unneeded(training=False)))
            model.warm_up()
            _freeze_compiled_code()
        except Exception as error:  # whatever it is, the other models must open
            now = time.monotonic()
            self._next_try[location] = now + min(_RETRY_SECONDS + 10 * (now - began), _MOST_RETRY_SECONDS)
            if isinstance(error, NearwordError):
                raise
            raise Unavailable("damaged_model", f"{name}@{version} cannot be opened.") from error
        self._next_try.pop(location, None)
        return _Loaded(Served(name, version, model), size, lists)

    def _keep(self, versions: dict[str, _Loaded]) -> None:
        """Keeps the versions that are wanted, were used last and fit, and always one, under their lists."""
        kept, total = dict[str, _Loaded](), 0
        for location, loaded in sorted(versions.items(), key=lambda item: -item[1].used_at):
            name, version, model = loaded.served
            if self._catalog.entries[name].locations.get(version) != location:
                continue
            if not loaded.asked_by_number and self._answering.get(name) != location:
                continue
            total += loaded.size
            if kept and total > self._most_bytes:
                self._has_room = False
                break
            if loaded.lists is not (lists := self._lists[name]):
                if loaded.lists != lists:
                    loaded.served = Served(name, version, model.with_lists(lists))
                loaded.lists = lists
            kept[location] = loaded
        self._loaded = kept


@cache
def _freeze_compiled_code() -> None:
    """The first model's kernels bring so many objects that a full collection would stall every request."""
    gc.collect()
    gc.freeze()
