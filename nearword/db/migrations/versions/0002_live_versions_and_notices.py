"""Records which versions have been live, and which jobs the webhook has yet to hear of."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, Double, column, select, table, update

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("jobs", Column("notify_at", Double))
    op.create_index("ix_jobs_notify_at", "jobs", ["notify_at"])
    op.add_column("versions", Column("live_at", Double))

    # A version that was promoted by hand shows only as the live one, or as the one that another met.
    names = ("model", "version", "job", "created_at", "live_at")
    versions = table("versions", *map(column, names), column("changes", JSON))
    jobs = table("jobs", column("id"), column("promoted", Boolean))
    models = table("models", column("name"), column("live_version"))
    connection = op.get_bind()
    promoted = versions.c.job.in_(select(jobs.c.id).where(jobs.c.promoted))
    is_live = select(models).filter_by(name=versions.c.model, live_version=versions.c.version).exists()
    connection.execute(update(versions).where(promoted | is_live).values(live_at=versions.c.created_at))
    for row in connection.execute(select(versions)).all():
        if met := (row.changes or {}).get("compared_with"):
            earlier = update(versions).filter_by(model=row.model, version=met)
            connection.execute(earlier.values(live_at=versions.c.created_at))
