"""Named JSON documents that belong to a model and outlive its versions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, delete, select

from nearword.db.database import Database, reads, writes
from nearword.db.schema import model_data
from nearword.db.versions import lock_model


@dataclass(frozen=True)
class ModelData:
    database: Database
    kind: str

    @reads
    def of(self, connection: Connection, model: str) -> dict[str, Any]:
        query = select(model_data).filter_by(model=model, kind=self.kind).order_by(model_data.c.name)
        return {row.name: row.content for row in connection.execute(query)}

    @writes
    def put(self, connection: Connection, model: str, name: str, content: Any) -> None:
        lock_model(connection, model)
        self._store(connection, model, name, content)

    @writes
    def update(self, connection: Connection, model: str, name: str, change: Callable[[Any], Any]) -> Any:
        """Stores and returns `change` of the document, or of None. No other write comes in between."""
        lock_model(connection, model)
        query = select(model_data.c.content).filter_by(model=model, kind=self.kind, name=name)
        content = change(connection.scalar(query))
        self._store(connection, model, name, content)
        return content

    @writes
    def remove(self, connection: Connection, model: str, name: str) -> bool:
        lock_model(connection, model)
        return bool(
            connection.execute(delete(model_data).filter_by(model=model, kind=self.kind, name=name)).rowcount
        )

    def _store(self, connection: Connection, model: str, name: str, content: Any) -> None:
        row = self.database.insert(model_data).values(model=model, kind=self.kind, name=name, content=content)
        connection.execute(
            row.on_conflict_do_update(index_elements=model_data.primary_key, set_={"content": content})
        )
