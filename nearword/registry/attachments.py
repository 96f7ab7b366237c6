"""Named JSON documents that belong to a model and outlive its versions."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import delete, select

from nearword.registry.database import Database
from nearword.registry.tables import attachments


@dataclass(frozen=True)
class Attachments:
    database: Database
    kind: str

    def of(self, model: str) -> dict[str, Any]:
        query = select(attachments).filter_by(model=model, kind=self.kind).order_by(attachments.c.name)
        with self.database.read() as connection:
            return {row.name: row.content for row in connection.execute(query)}

    def put(self, model: str, name: str, content: Any) -> None:
        row = self.database.insert(attachments).values(
            model=model, kind=self.kind, name=name, content=content
        )
        with self.database.write() as connection:
            connection.execute(
                row.on_conflict_do_update(index_elements=attachments.primary_key, set_={"content": content})
            )

    def remove(self, model: str, name: str) -> bool:
        with self.database.write() as connection:
            return bool(
                connection.execute(
                    delete(attachments).filter_by(model=model, kind=self.kind, name=name)
                ).rowcount
            )
