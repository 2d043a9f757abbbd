"""Settings: shelfsort.toml in the home folder, outranked by SHELFSORT_* variables."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from shelfsort.errors import ShelfsortError
from shelfsort.feeds.options import HealthSettings, ReadOptions, RetailerSettings


class IndexSettings(BaseModel):
    """docs/indices.md and docs/cpi.md explain them."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    window: int = Field(default=13, ge=2, le=121)
    fence: float = Field(default=4, gt=1, allow_inf_nan=False)
    cpi_method: Literal["jevons", "chained-jevons", "geks-jevons", "tpd"] = "geks-jevons"
    min_covered: float = Field(default=0.4, ge=0, le=1)
    # Left out when empty, so that publications from before the setting have the same method.
    grouped: Annotated[tuple[str, ...], AfterValidator(lambda codes: tuple(sorted({*codes})))] = (
        Field(default=(), exclude_if=lambda codes: not codes)
    )


class CodingSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    scope: tuple[str, ...] = ()
    level: int | None = Field(default=None, ge=1)
    precision: float = Field(default=0.95, ge=0.5, le=1)


class Notifier(BaseModel):
    """An Airflow notifier: its class, and that class's arguments."""

    model_config = ConfigDict(frozen=True, extra="allow")

    use: str = Field(pattern=r"^\w+(\.\w+)+$")


class NotifySettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    email: tuple[str, ...] = ()
    others: tuple[Notifier, ...] = ()
    webhooks: tuple[Annotated[str, Field(pattern=r"^https?://\S+$")], ...] = ()


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="SHELFSORT_", env_nested_delimiter="__", env_ignore_empty=True, frozen=True
    )

    home: Path
    database_url: SecretStr | None = None
    inbox: str | None = None
    settle_seconds: float = Field(default=3, ge=0)
    keep_files_days: int = Field(default=400, ge=0, le=100_000)
    schedule: str = "0 3 * * *"
    port: int = Field(default=8080, ge=1, le=65535)
    method: Literal["auto", "mac", "a2snmf"] = "auto"
    affinity: Literal["encoder", "wmd", "awe", "bert"] = "encoder"
    encoder: str | None = None
    lexicon: tuple[str, ...] = ()
    categories: int | None = Field(default=None, ge=1)
    granularity: float = Field(default=1.0, gt=0)
    max_refit_share: float = Field(default=0.1, ge=0, le=1)
    sample_size: int = Field(default=100_000, ge=100)
    shard_size: int = Field(default=50_000, ge=10)
    seed: int = Field(default=0, ge=0)
    feeds: RetailerSettings = RetailerSettings()
    retailers: dict[str, RetailerSettings] = {}
    health: HealthSettings = HealthSettings()
    index: IndexSettings = IndexSettings()
    coding: CodingSettings = CodingSettings()
    notify: NotifySettings = NotifySettings()

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings

    @property
    def inbox_location(self) -> str:
        """A folder, relative to the home unless absolute, or an object storage address."""
        inbox = self.inbox or "inbox"
        return inbox if "://" in inbox else str(self.home / Path(inbox).expanduser())

    @property
    def lexicon_files(self) -> list[Path]:
        return [self.home / Path(path).expanduser() for path in self.lexicon]

    @property
    def fitting(self) -> dict[str, Any]:
        """What every corpus of a run is given."""
        return self.model_dump(include={"seed", "method", "affinity", "encoder"})

    def read_options(self, flags: Mapping[str, Any]) -> ReadOptions:
        return ReadOptions(
            **flags,
            defaults=self.feeds,
            retailers=self.retailers,
            lexicon=tuple(self.lexicon_files),
        )

    def for_the_record(self) -> dict[str, Any]:
        """What readers may see of a run's settings: nothing that could hold a secret."""
        private = {"database_url", "inbox", "notify"}
        return self.model_dump(mode="json", exclude=private, exclude_none=True)


def load_settings() -> Settings:
    home = Path(os.environ.get("SHELFSORT_HOME") or "~/shelfsort").expanduser().absolute()
    path = home / "shelfsort.toml"
    try:
        stored = tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
        stored["home"] = home
        return Settings(**stored).model_copy(update={"home": home})
    except ValidationError as error:
        raise ShelfsortError(
            f"Bad setting {describe(error)}; correct it in {path} or the environment "
            "(docs/settings.md lists the settings)."
        ) from None
    except ValueError as error:
        raise ShelfsortError(f"{path} is not valid TOML in UTF-8 ({error}); correct it.") from None


def describe(error: ValidationError) -> str:
    """The first fault, without the value, which may be a secret."""
    fault = error.errors()[0]
    problem = "no such setting" if fault["type"] == "extra_forbidden" else fault["msg"]
    return f"{'.'.join(map(str, fault['loc']))} ({problem.removeprefix('Value error, ')})"
