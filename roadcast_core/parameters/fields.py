"""How a parameter is declared: once, with its default, unit, range and description."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class Group(BaseModel):
    """Parameters that share a dotted prefix."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def number(default: float, unit: str, low: float, high: float, description: str, *, tunable: bool = False) -> Any:
    """A `tunable` parameter may be changed on a running node."""
    extra: dict[str, Any] = {"unit": unit, "tunable": tunable}
    return Field(default, ge=low, le=high, description=description, json_schema_extra=extra)


def setting(default: object, description: str) -> Any:
    """A name, choice, switch or list."""
    return Field(default, description=description)


def file(description: str) -> Any:
    """A path, empty for none. In a config file, a relative path starts at that file's folder."""
    return Field("", description=description, json_schema_extra={"file": True})
