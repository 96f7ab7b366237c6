"""The service's settings. Each is read from the environment as `NEARWORD_<NAME>`."""

from pathlib import Path

from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict

from nearword.limits import Limits


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="NEARWORD_", env_nested_delimiter="__", env_ignore_empty=True
    )

    data_dir: Path = Path("nearword-data")
    database_url: str | None = None
    host: str = "127.0.0.1"
    port: int = 8000
    keep_versions: int = Field(10, ge=1)
    lease_seconds: float = Field(20, gt=0)
    stall_seconds: float = Field(60, gt=0)
    limits: Limits = Limits()
