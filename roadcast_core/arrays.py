"""Array type names, and row operations on dataclasses whose fields all have one row per item."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

TableT = TypeVar("TableT", bound="Table")


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length."""

    def columns(self) -> dict[str, NDArray[Any]]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __len__(self) -> int:
        return len(getattr(self, next(iter(self.__dataclass_fields__))))

    def take(self: TableT, rows: Ints | Mask | slice) -> TableT:
        return type(self)(**{name: column[rows] for name, column in self.columns().items()})

    def replaced(self: TableT, rows: Ints | Mask, other: TableT) -> TableT:
        """A copy with `other` in the given rows."""
        columns = {name: column.copy() for name, column in self.columns().items()}
        for name, column in columns.items():
            column[rows] = getattr(other, name)
        return type(self)(**columns)

    @classmethod
    def stacked(cls: type[TableT], tables: Sequence[TableT]) -> TableT:
        names = [field.name for field in fields(cls)]
        return cls(**{name: np.concatenate([getattr(table, name) for table in tables]) for name in names})
