"""Which versions exist and which are live, as of one moment."""

from dataclasses import dataclass, field
from typing import NamedTuple

from nearword.db.names import Reference
from nearword.errors import Gone, NotFound


class Located(NamedTuple):
    name: str
    version: int
    location: str  # a key in the store


@dataclass(frozen=True)
class Entry:
    revision: int
    last_version: int
    live_version: int | None
    locations: dict[int, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Catalog:
    revision: int
    entries: dict[str, Entry]

    def locations(self) -> set[str]:
        return {location for entry in self.entries.values() for location in entry.locations.values()}

    def live(self, *names: str) -> list[Located]:
        """The live versions of these models, or of all."""
        return [
            Located(name, entry.live_version, entry.locations[entry.live_version])
            for name in names or self.entries
            if (entry := self.entries.get(name)) and entry.live_version
        ]

    def locate(self, reference: Reference) -> Located:
        name, version = reference
        entry = self.entries.get(name)
        if entry and version and version <= entry.last_version and version not in entry.locations:
            raise removed_version(name, version)
        if not entry or not entry.locations:
            raise unknown_model(name)
        version = version or entry.live_version
        if version is None:
            raise NotFound(
                "no_live_version",
                f"No version of {name!r} is live. Ask for {name}@{max(entry.locations)}, or promote one "
                f"with PUT /models/{name}/live.",
            )
        if version not in entry.locations:
            raise NotFound(
                "unknown_version", f"{name!r} has no version {version}; its last is {entry.last_version}."
            )
        return Located(name, version, entry.locations[version])


def removed_version(name: str, version: int) -> Gone:
    return Gone("removed_version", f"{name}@{version} was removed. Pin a version to keep it.")


def unknown_model(name: str) -> NotFound:
    return NotFound(
        "unknown_model", f"There is no model {name!r}. POST /train makes one; GET /models lists them."
    )
