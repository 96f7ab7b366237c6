"""The first schema."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Integer, String, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "jobs",
        Column("number", Integer, primary_key=True),
        Column("id", String(32), nullable=False, unique=True),
        Column("kind", String(16), nullable=False),
        Column("state", String(16), nullable=False, index=True),
        Column("model", String(64), nullable=False),
        Column("request", JSON, nullable=False),
        Column("attempt", Integer, nullable=False),
        Column("crashes", Integer, nullable=False),
        Column("lease_until", Double),
        Column("idempotency_key", String(64), unique=True),
        Column("fingerprint", String(64)),
        Column("phase", String(16)),
        Column("progress", Double, nullable=False),
        Column("words_per_second", BigInteger),
        Column("losses", JSON),
        Column("options", JSON),
        Column("corpus", JSON),
        Column("error", JSON),
        Column("version", Integer),
        Column("promoted", Boolean),
        Column("held_back", JSON),
        Column("created_at", Double, nullable=False),
        Column("started_at", Double),
        Column("finished_at", Double),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "uploads",
        Column("job", String(32), primary_key=True),
        Column("began_at", Double, nullable=False),
        Column("abandoned", Boolean, nullable=False),
    )
    op.create_table(
        "workers",
        Column("name", String(32), primary_key=True),
        Column("queue", String(16), primary_key=True),
        Column("lease_until", Double, nullable=False),
    )
    op.create_table(
        "models",
        Column("name", String(64), primary_key=True),
        Column("last_version", Integer, nullable=False),
        Column("live_version", Integer),
        Column("decided_through", Integer, nullable=False),
        Column("revision", Integer, nullable=False),
    )
    op.create_table(
        "versions",
        Column("model", String(64), primary_key=True),
        Column("version", Integer, primary_key=True),
        Column("job", String(32), nullable=False),
        Column("location", Text, nullable=False),
        Column("pinned", Boolean, nullable=False),
        Column("description", JSON, nullable=False),
        Column("changes", JSON),
        Column("scores", JSON, nullable=False),
        Column("created_at", Double, nullable=False),
    )
    op.create_table(
        "attachments",
        Column("model", String(64), primary_key=True),
        Column("kind", String(32), primary_key=True),
        Column("name", String(255), primary_key=True),
        Column("content", JSON, nullable=False),
    )
