"""Everything that the API and the workers share, opened from the settings."""

from nearword.model.queries import Model
from nearword.registry.attachments import Attachments
from nearword.registry.database import Database
from nearword.registry.jobs import Jobs
from nearword.registry.settings import Settings
from nearword.registry.store import Store
from nearword.registry.versions import Versions


class Registry:
    def __init__(self, settings: Settings) -> None:
        data_dir = settings.data_dir.resolve()
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.settings, self.limits = settings, settings.limits
        self.database = Database(settings.database_url or f"sqlite:///{data_dir / 'nearword.db'}")
        self.store = Store(data_dir, self.limits.free_disk_bytes)
        self.jobs = Jobs(self.database, settings.lease_seconds, self.limits.queued_jobs)
        self.versions = Versions(self.database, settings.keep_versions)
        self.evaluation_sets = Attachments(self.database, "evaluation")

    def open_model(self, location: str) -> Model:
        return Model.open(self.store.fetch(location), self.limits)
