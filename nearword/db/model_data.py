"""Named JSON documents that belong to a model and outlive its versions."""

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
        row = self.database.insert(model_data).values(model=model, kind=self.kind, name=name, content=content)
        connection.execute(
            row.on_conflict_do_update(index_elements=model_data.primary_key, set_={"content": content})
        )

    @writes
    def remove(self, connection: Connection, model: str, name: str) -> bool:
        lock_model(connection, model)
        return bool(
            connection.execute(delete(model_data).filter_by(model=model, kind=self.kind, name=name)).rowcount
        )
