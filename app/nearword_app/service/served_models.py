"""The models that this process has open, kept in step with the registry and within a bound on memory."""

import logging
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakValueDictionary

from nearword.db.catalog import Catalog, Located
from nearword.db.names import Reference, parse_reference
from nearword.errors import InvalidInput, NearwordError, Unavailable
from nearword.lookups import Model
from nearword.registry import Registry

POLL_SECONDS = 0.4
_RETRY_SECONDS = 3
log = logging.getLogger(__name__)


class Served(NamedTuple):
    name: str
    version: int
    model: Model


@dataclass
class _Loaded:
    served: Served
    size: int
    used_at: float = field(default_factory=time.monotonic)


class ServedModels:
    """Lookups read a snapshot of the catalog, so they never wait for SQL."""

    def __init__(self, registry: Registry) -> None:
        self._registry, self._most_bytes = registry, registry.settings.loaded_bytes
        self._catalog: Catalog = registry.versions.catalog()
        self._refreshed_at = time.monotonic()
        self._loaded: dict[str, _Loaded] = {}  # by location; replaced whole, so that readers need no lock
        self._loaded_bytes = 0
        self._answering: dict[str, str] = {}  # each name's last live location that was opened
        self._next_try: dict[str, float] = {}  # by name, after a failure to open ahead
        self._opening: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()
        self._refreshing, self._changing = threading.Lock(), threading.Lock()

    def is_in_step(self) -> bool:
        """Whether the database has answered lately."""
        return time.monotonic() - self._refreshed_at < 5 * POLL_SECONDS

    def sizes(self) -> list[int]:
        return [loaded.size for loaded in self._loaded.values()]

    def if_open(self, reference: str) -> Served | None:
        """Never blocks. The version that was live answers until its successor is open."""
        parsed = parse_reference(reference)
        loaded = self._loaded.get(self._catalog.locate(parsed).location)
        if not loaded and parsed.version is None:
            loaded = self._loaded.get(self._answering.get(parsed.name, ""))
        if not loaded:
            return None
        loaded.used_at = time.monotonic()
        return loaded.served

    def get(self, reference: str) -> Served:
        parsed = parse_reference(reference)
        located = self._catalog.locate(parsed)
        try:
            return self._open(located)
        except Unavailable:
            self.refresh()  # its files may be gone because it was deleted a moment ago
            if self._catalog.locate(parsed) == located:
                raise
            return self.get(reference)

    def refresh(self, *names: str) -> None:
        """Reads the catalog, and opens the named models' live versions so that the next lookup has them."""
        if not self._refreshing.acquire(timeout=10):
            raise Unavailable("database_outage", "The database does not answer.")
        try:
            catalog = self._registry.versions.catalog(self._catalog)
            self._refreshed_at = time.monotonic()
            if catalog is not self._catalog:
                with self._changing:
                    self._catalog = catalog
                    self._keep(self._loaded)
        finally:
            self._refreshing.release()
        if names:
            self.open_ahead(*names)

    def open_ahead(self, *names: str) -> None:
        """Opens the live versions, of these models or of all, that are in use or have room to spare."""
        catalog = self._catalog
        for name in names or catalog.entries:
            entry = catalog.entries.get(name)
            if not entry or not entry.live_version:
                continue
            located = catalog.locate(Reference(name, None))
            if located.location in self._loaded:
                self._answering[name] = located.location
                continue
            in_use = self._answering.get(name) in self._loaded
            has_room = (
                self._answering.get(name) != located.location and self._loaded_bytes < self._most_bytes / 2
            )
            if (in_use or has_room) and (names or time.monotonic() > self._next_try.get(name, 0)):
                try:
                    self._open(located)
                except NearwordError as error:
                    self._next_try[name] = time.monotonic() + _RETRY_SECONDS
                    log.warning("Could not open %s@%d: %s", name, located.version, error)

    def _open(self, located: Located) -> Served:
        name, version, location = located
        with self._changing:
            opening = self._opening.setdefault(location, threading.Semaphore())
        with opening:
            loaded = self._loaded.get(location) or self._load(located)
            with self._changing:
                if self._catalog.entries[name].live_version == version:
                    self._answering[name] = location
                self._keep(self._loaded | {location: loaded})
        return loaded.served

    def _load(self, located: Located) -> _Loaded:
        name, version, location = located
        try:
            folder = self._registry.store.fetch(location)
            size = sum(path.stat().st_size for path in folder.iterdir())
            model = Model.open(folder, self._registry.limits)
        except (InvalidInput, OSError, RuntimeError) as error:  # FAISS raises the last for a missing file
            raise Unavailable("damaged_model", f"{name}@{version} cannot be opened: {error}") from error
        _warm_up(model)
        return _Loaded(Served(name, version, model), size)

    def _keep(self, loaded: dict[str, _Loaded]) -> None:
        """Keeps the published versions that were used last and fit, and always one."""
        published, kept, total = self._catalog.locations(), dict[str, _Loaded](), 0
        for location in sorted(loaded.keys() & published, key=lambda at: -loaded[at].used_at):
            total += loaded[location].size
            if not kept or total <= self._most_bytes:
                kept[location] = loaded[location]
        self._loaded = kept
        self._loaded_bytes = sum(self.sizes())


def _warm_up(model: Model) -> None:
    """First calls load compiled code and fill tables, which no request should wait for."""
    words = model.stored.words
    misspelt = next((word + word[-1] for word in words[:1000] if word.isalpha() and len(word) > 3), "x")
    for word in (words[0], misspelt, "nearwrod"):
        for how in ("auto", "subword"):
            with suppress(NearwordError):
                model.similar(word, 1, resolve=how)
    with suppress(NearwordError):
        model.embed([words[0]])
    model.resolver.forms.are_forms("form", "forms")
