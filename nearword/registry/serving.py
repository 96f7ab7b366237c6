"""The models that this process has open, kept in step with the registry."""

import logging
import threading
from typing import NamedTuple

from nearword.model.queries import Model
from nearword.registry.catalog import Catalog
from nearword.registry.names import parse_reference
from nearword.registry.registry import Registry

_POLL_SECONDS = 0.4
log = logging.getLogger(__name__)


class Served(NamedTuple):
    name: str
    version: int
    model: Model


class ServedModels:
    """Lookups read a snapshot of the catalog, so they never wait for SQL."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._catalog: Catalog = registry.versions.catalog()
        self._open: dict[str, Model] = {}
        self._refreshing, self._opening = threading.Lock(), threading.Lock()

    def if_open(self, reference: str) -> Served | None:
        """Never blocks."""
        name, version, location = self._catalog.locate(parse_reference(reference))
        model = self._open.get(location)
        return Served(name, version, model) if model else None

    def get(self, reference: str) -> Served:
        name, version, location = self._catalog.locate(parse_reference(reference))
        with self._opening:
            model = self._open.get(location) or self._registry.open_model(location)
            self._open[location] = model
        return Served(name, version, model)

    def refresh(self) -> None:
        with self._refreshing:
            catalog = self._registry.versions.catalog(self._catalog)
            if catalog is not self._catalog:
                self._catalog = catalog
                kept = {
                    location for entry in catalog.entries.values() for location in entry.locations.values()
                }
                for location in self._open.keys() - kept:
                    self._open.pop(location, None)

    def follow(self, stopping: threading.Event) -> None:
        while not stopping.wait(_POLL_SECONDS):
            try:
                self.refresh()
            except Exception:
                log.exception("Could not read the catalog; serving the last one")
