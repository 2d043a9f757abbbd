"""The [coding] settings."""

from pydantic import BaseModel, ConfigDict, Field


class CodingSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    scope: tuple[str, ...] = ()
    level: int | None = Field(default=None, ge=1)
    precision: float = Field(default=0.95, ge=0.5, le=1)
