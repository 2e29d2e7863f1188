"""Turns rows of cells, from a CSV file or a sheet, into records: finds the header and names the cells."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from pivot.errors import InputError, Problem
from pivot.files.source import add_problem, refusal

HEADER_ROWS = 50

Row = tuple[int, Sequence[str]]
"""A line number and its cells."""


@dataclass(frozen=True, slots=True)
class Record:
    """One row or object. Keys are normalised, numbers are text as spelt, and empty cells and nulls are left out."""

    line: int
    data: dict[str, Any]
    file: str = ""
    """The file's name for messages, with the sheet where a workbook has several."""
    origin: object = None
    """The parsed YAML or JSON object, which knows the line of each field."""


class Unreadable(str):
    """A cell whose typed text is lost. It is an error only in a column that is wanted."""

    __slots__ = ()


@lru_cache(maxsize=4096)
def column_name(header: str) -> str:
    """`case_id` for ` Case ID `, `case-id` and `CASE_ID*`."""
    visible = "".join(c for c in unicodedata.normalize("NFKC", header[:200]) if unicodedata.category(c) != "Cf")
    return re.sub(r"[\s-]+", "_", visible.strip().rstrip("*:").strip().casefold())


def is_blank(cells: Sequence[str]) -> bool:
    return not "".join(cells).strip()


def find_header(rows: Sequence[Row], columns: Collection[str]) -> tuple[int, int]:
    """How many known columns the best of these rows names, and its index. The first wins a tie."""
    scores = [len({column_name(cell) for cell in cells[:1000]}.intersection(columns)) for _, cells in rows]
    best = max(scores, default=0)
    return best, scores.index(best) if best else 0


def no_header(file: str, columns: Collection[str]) -> InputError:
    return refusal(file, "no header row was found", f"Name the columns in a row: {', '.join(list(columns)[:8])}")


def missing_columns(file: str, header: Row, required: Collection[str]) -> list[Problem]:
    names = [column_name(cell) for cell in header[1][:1000]]
    fix = f"Add it to the header row, which has: {', '.join(filter(None, names))[:200]}"
    return [Problem(file, "there is no such column", fix, header[0], name) for name in required if name not in names]


def name_cells(
    file: str, header: Row, rows: Iterable[Row], columns: Collection[str], problems: list[Problem]
) -> Iterator[Record]:
    """The records under a header. A repeat of the header, as joined files have, is skipped."""
    given = [column_name(cell) for cell in header[1]]
    for name, count in Counter(given).items():
        if count > 1 and name in columns:
            add_problem(problems, Problem(file, "two columns have this name", "Rename one of them", header[0], name))
    for line, cells in rows:
        data = {
            (given[index] if index < len(given) else "") or f"column_{index + 1}": cell
            for index, cell in enumerate(cells)
            if cell and not cell.isspace()
        }
        if all(column_name(cell) == name for name, cell in data.items()):
            continue
        lost = [name for name, cell in data.items() if isinstance(cell, Unreadable) and name in columns]
        for name in lost:
            fix = "Format the column as Text and type the value again"
            add_problem(problems, Problem(file, f"the cell holds {data[name]}", fix, line, name))
        if not lost:
            yield Record(line, data, file)
