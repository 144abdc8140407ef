"""Reads columns from a CSV file that a user supplies, and may have saved from a spreadsheet."""

import csv
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from roadcast_core.errors import RoadcastError

SEPARATORS = ",;\t|"
HEADER_WITHIN = 50  # lines
LONGEST_HEADER = 10_000  # characters
ENCODING = "utf-8-sig"
GROUPED = r"-?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?"  # 1,234.5, as NGSIM writes its numbers


class Header(NamedTuple):
    line: int  # from 0
    separator: str
    names: list[str]  # in lower case


def find_header(path: Path, columns: Sequence[str]) -> Header | None:
    """The first line that names all of `columns`, which are given in lower case."""
    with path.open(encoding=ENCODING, errors="replace") as file:
        lines = list(islice(iter(lambda: file.readline(LONGEST_HEADER), ""), HEADER_WITHIN))
    for number, line in enumerate(lines):
        for separator in SEPARATORS:
            cells = next(csv.reader([line.replace("\0", "?")], delimiter=separator), [])
            names = [cell.strip().lower() for cell in cells]
            if set(columns) <= set(names):
                return Header(number, separator, names)
    return None


def read_columns(path: Path, numbers: Sequence[str], texts: Sequence[str] = ()) -> pd.DataFrame:
    """Every row must give each of `numbers`. A column of `texts` that the file lacks is empty."""
    header = find_header(path, numbers)
    if header is None:
        raise RoadcastError(f"{path} has no header line, in UTF-8, with the columns {', '.join(numbers)}.")
    wanted = {header.names.index(name): name for name in (*numbers, *texts) if name in header.names}
    try:
        table = pd.read_csv(
            path,
            sep=header.separator,
            skiprows=header.line + 1,
            names=range(len(header.names)),
            usecols=list(wanted),
            index_col=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            dtype=None if header.separator == "," else str,  # 1.234 may then be a thousand
            low_memory=False,
            encoding=ENCODING,
            encoding_errors="replace",
        )
    except ValueError as error:
        raise RoadcastError(f"{path} cannot be read as CSV: {error}") from error
    table = table.rename(columns=wanted).dropna(how="all")
    table.index += header.line + 2
    if table.empty:
        raise RoadcastError(f"{path} has no rows under its header.")
    decimal_comma = header.separator != "," and _has_decimal_commas(table[list(numbers)])
    values = {name: _numeric(path, table[name], decimal_comma) for name in numbers}
    words = {name: table[name].fillna("").astype(str).str.strip().str.lower() for name in texts if name in table}
    return pd.DataFrame({**values, **words}).reindex(columns=[*numbers, *texts], fill_value="")


def _has_decimal_commas(table: pd.DataFrame) -> bool:
    """Whether the numbers have no points at all, or a comma that cannot be grouping thousands."""
    cells = pd.Series(table.to_numpy().ravel()).dropna().str.strip()
    with_comma = cells[cells.str.contains(",", regex=False)]
    return not cells.str.contains(".", regex=False).any() or not with_comma.str.fullmatch(GROUPED).all()


def _numeric(path: Path, cells: "pd.Series[float]", decimal_comma: bool) -> "pd.Series[float]":
    values = cells
    if not pd.api.types.is_numeric_dtype(cells):
        text = cells.astype(str).str.strip()
        if decimal_comma:
            text = text.str.translate(str.maketrans(",.", ".,"))
        text = text.mask(text.str.fullmatch(GROUPED), text.str.replace(",", ""))
        values = pd.to_numeric(text, errors="coerce")
    if len(bad := cells[~np.isfinite(values)]):
        found = "nothing" if pd.isna(bad.iloc[0]) else repr(str(bad.iloc[0]))
        raise RoadcastError(f"{path}, line {bad.index[0]}: the column {cells.name} needs a number, but has {found}.")
    return values.astype(float)
