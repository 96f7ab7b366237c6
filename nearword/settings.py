"""The service's settings. Each is read from the environment as `NEARWORD_<NAME>`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AnyHttpUrl, BeforeValidator, Field, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict, SettingsError

from nearword.errors import Forbidden, InvalidInput
from nearword.limits import Limits, usable_memory


def _items(value: Any) -> Any:
    return [item.strip() for item in value.split(",") if item.strip()] if isinstance(value, str) else value


def _starting_with(*starts: str) -> AfterValidator:
    def check(value: str) -> str:
        if not value.startswith(starts):
            raise ValueError(f"it must start with {' or '.join(starts)}")
        return value

    return AfterValidator(check)


_COMMAS = BeforeValidator(_items)
_Keys = Annotated[list[Annotated[str, Field(min_length=16)]], NoDecode, _COMMAS, Field(repr=False)]
_Place = Annotated[str, _starting_with("s3://", "file:///", "/")]
_Seconds = Annotated[float, Field(gt=0)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="NEARWORD_", env_nested_delimiter="__", env_ignore_empty=True
    )

    data_dir: Path = Path("nearword-data")
    database_url: Annotated[str, _starting_with("postgres", "sqlite:///")] | None = Field(None, repr=False)
    broker_url: Annotated[str, _starting_with("redis://", "rediss://")] | None = Field(None, repr=False)
    storage_url: _Place | None = None
    corpus_prefixes: Annotated[list[_Place], NoDecode, _COMMAS] = []
    teachers: Annotated[list[str], NoDecode, _COMMAS] = []
    webhook_url: AnyHttpUrl | None = Field(None, repr=False)

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    read_keys: _Keys = []
    write_keys: _Keys = []
    allow_anonymous: bool = False
    allowed_hosts: Annotated[list[str], NoDecode, _COMMAS] = []

    keep_versions: int = Field(10, ge=1)
    loaded_bytes: int = Field(default_factory=lambda: usable_memory() // 2, ge=0)
    backlog: int = Field(64, ge=1)
    limits: Limits = Limits()

    lease_seconds: _Seconds = 20
    stall_seconds: _Seconds = 60
    checkpoint_seconds: _Seconds = 300
    outage_seconds: _Seconds = 600
    sweep_seconds: _Seconds = 30
    abandoned_seconds: _Seconds = 3600

    log_level: Annotated[Literal["DEBUG", "INFO", "WARNING", "ERROR"], BeforeValidator(str.upper)] = "INFO"
    access_log: bool = False

    def check_teacher(self, name: str | None) -> None:
        if name and name not in self.teachers:
            listed = ", ".join(self.teachers) or "none"
            raise Forbidden(
                "teacher_not_allowed", f"Add {name[:200]!r} to NEARWORD_TEACHERS, which lists {listed}."
            )


def load_settings(**given: Any) -> Settings:
    """From the environment, and from those of `given` that are not None. An error never shows a value."""
    try:
        return Settings(**{name: value for name, value in given.items() if value is not None})
    except SettingsError as error:
        raise InvalidInput("bad_setting", f"A setting cannot be read: {error}.") from None
    except ValidationError as error:
        faults = (
            f"NEARWORD_{'__'.join(part for part in fault['loc'] if isinstance(part, str)).upper()}: "
            f"{fault['msg'].removeprefix('Value error, ')}."
            for fault in error.errors()
        )
        raise InvalidInput("bad_setting", " ".join(faults)) from None
