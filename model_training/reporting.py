"""What every model's evaluation prints and draws: Markdown tables, intervals and plots."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from roadcast_core.arrays import Ints
from roadcast_core.files import whole_file

PERCENTILES = (2.5, 97.5)


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval. `f"{estimate:.2f}"` gives "0.52 (0.48 to 0.57)"."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return f"{self.value:{spec}} ({self.low:{spec}} to {self.high:{spec}})"


def bootstrap(statistic: Callable[[Ints], Any], groups: ArrayLike, draws: int = 500, seed: int = 0) -> Estimate:
    """`statistic` of all rows, with its interval over draws of whole groups (vehicles, drivers, clips).

    It is called with row numbers. Rows of one group are not independent, so drawing rows would flatter the interval.
    """
    _, group_of_row, sizes = np.unique(np.asarray(groups), return_inverse=True, return_counts=True)
    members = np.split(np.argsort(group_of_row, kind="stable"), np.cumsum(sizes)[:-1])
    picks = np.random.default_rng(seed).integers(len(members), size=(draws, len(members)))
    values = [float(statistic(np.concatenate([members[group] for group in pick]))) for pick in picks]
    low, high = np.nanpercentile(values, PERCENTILES)
    return Estimate(float(statistic(np.arange(len(group_of_row)))), float(low), float(high))


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]], digits: int = 2) -> str:
    """Floats and estimates get `digits` decimals; anything else is shown as text."""

    def cell(value: object) -> str:
        if isinstance(value, float | np.floating | Estimate):
            return format(value, f".{digits}f")
        return " ".join(str(value).split()).replace("|", r"\|").replace("<", r"\<")

    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(cell, line))} |" for line in lines)


def write_report(path: Path, *sections: str) -> None:
    """Print the sections, and save them as one Markdown file."""
    text = "\n\n".join(sections) + "\n"
    print(text)
    with whole_file(path) as partial:
        partial.write_text(text, encoding="utf-8")


@contextmanager
def plot(path: Path, rows: int = 1, columns: int = 1, panel: tuple[float, float] = (4.5, 3.5)) -> Iterator[list[Any]]:
    """Yields the axes, row by row, and saves the figure in the format of `path`'s suffix. `panel` is in inches."""
    figure = Figure(figsize=(panel[0] * columns, panel[1] * rows), layout="constrained")
    panels = list(figure.subplots(rows, columns, squeeze=False).flat)
    for axes in panels:
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    yield panels
    with whole_file(path) as partial:
        figure.savefig(partial, format=path.suffix.lstrip("."), dpi=90)
