"""What `roadcast train MODEL` and `roadcast evaluate MODEL` ask of a model's package."""

from dataclasses import dataclass, field
from pathlib import Path

from roadcast_core.parameters import Parameters


@dataclass(frozen=True)
class Request:
    data: Path  # the folder of public data sets, which need not exist when there are recordings
    output: Path  # a folder that exists, for the model, its card and its plots
    recordings: tuple[Path, ...] = ()  # the user's own bags or files; none means the public data
    parameters: Parameters = field(default_factory=Parameters)  # how to read those bags, and which model to start from
    seed: int = 0
    effort: float = 1.0  # scales the length of training; 1 rebuilds the shipped model
    workers: int | None = None  # local processes that prepare bags; None is this one alone
    scheduler: str | None = None  # a Dask cluster in their place
