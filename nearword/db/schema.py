"""The SQL schema. A change here needs a migration. Times are seconds since 1970 by the database's clock."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Integer, MetaData, String, Table, Text

metadata = MetaData()
_Json = JSON(none_as_null=True)

jobs = Table(
    "jobs",
    metadata,
    Column("number", Integer, primary_key=True),  # the order of submission
    Column("id", String(32), nullable=False, unique=True),
    Column("kind", String(16), nullable=False),
    Column("state", String(16), nullable=False, index=True),
    Column("model", String(64), nullable=False),
    Column("request", _Json, nullable=False),
    Column("attempt", Integer, nullable=False, default=0),
    Column("crashes", Integer, nullable=False, default=0),
    Column("lease_until", Double),
    Column("idempotency_key", String(64), unique=True),  # its SHA-256
    Column("fingerprint", String(64)),  # of the request that came with that key
    Column("phase", String(16)),
    Column("progress", Double, nullable=False, default=0),
    Column("words_per_second", BigInteger),
    Column("losses", _Json),
    Column("options", _Json),
    Column("corpus", _Json),
    Column("error", _Json),
    Column("version", Integer),
    Column("promoted", Boolean),
    Column("held_back", _Json),
    Column("created_at", Double, nullable=False),
    Column("started_at", Double),
    Column("finished_at", Double),
    Column("notify_at", Double, index=True),  # when the webhook is next to be told of it
    sqlite_autoincrement=True,
)

# Uploads that are being stored and are not jobs yet.
uploads = Table(
    "uploads",
    metadata,
    Column("job", String(32), primary_key=True),
    Column("began_at", Double, nullable=False),
    Column("abandoned", Boolean, nullable=False, default=False),
)

workers = Table(
    "workers",
    metadata,
    Column("name", String(32), primary_key=True),
    Column("queue", String(16), primary_key=True),
    Column("lease_until", Double, nullable=False),
)

# A deleted model keeps its row, so that its version numbers are never used again.
models = Table(
    "models",
    metadata,
    Column("name", String(64), primary_key=True),
    Column("last_version", Integer, nullable=False, default=0),
    Column("live_version", Integer),
    Column("decided_through", Integer, nullable=False, default=0),  # jobs up to this number may not go live
    Column("revision", Integer, nullable=False, default=0),  # raised by every change, for replicas to follow
)

versions = Table(
    "versions",
    metadata,
    Column("model", String(64), primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("job", String(32), nullable=False),
    Column("location", Text, nullable=False),
    Column("pinned", Boolean, nullable=False, default=False),
    Column("description", _Json, nullable=False),
    Column("changes", _Json),
    Column("scores", _Json, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("live_at", Double),  # when it last went live, if ever
)

# What belongs to a model and outlives its versions, such as evaluation sets.
model_data = Table(
    "attachments",  # its name in existing databases
    metadata,
    Column("model", String(64), primary_key=True),
    Column("kind", String(32), primary_key=True),
    Column("name", String(255), primary_key=True),
    Column("content", _Json, nullable=False),
)
