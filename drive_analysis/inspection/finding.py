"""One thing that inspection learned about a bag."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any


class Verdict(Enum):
    FOUND = "found"  # needs nothing more from the user
    FIXED = "fixed"  # a likely mistake, which the settings correct
    CHECK = "check"  # a guess, or something that only the user can settle


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    text: str
    settings: Mapping[str, Any] = field(default_factory=dict)
