"""Finds the header in the rows of a CSV file or a sheet, and turns the rows below it into records."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from pivot.errors import InputError, Problem
from pivot.inputs.source import add_problem, refusal

HEADER_ROWS = 50
NO_HEADER = "no header row was found"

NumberedCells = tuple[int, Sequence[str]]
"""It holds a line number and the cells on that line."""


@dataclass(frozen=True, slots=True)
class Record:
    """Holds one row or object. Its keys are normalised, its numbers stay text, and its empty values are left out."""

    line: int
    data: dict[str, Any]
    file: str = ""
    """Messages use this name, which includes the sheet if a workbook has several."""
    lines: dict[str, int] = field(default_factory=dict)
    """In a YAML or JSON document, each field has a line of its own. In other formats this is empty."""


class Unreadable(str):
    """Describes a cell whose typed text is lost. That is an error only in a column that the caller wants."""

    __slots__ = ()


@lru_cache(maxsize=4096)
def column_name(header: str) -> str:
    """Normalise a header, so that ` Case ID `, `case-id` and `CASE_ID*` all become `case_id`."""
    visible = "".join(c for c in unicodedata.normalize("NFKC", header[:200]) if unicodedata.category(c) != "Cf")
    return re.sub(r"[\s-]+", "_", visible.strip().rstrip("*:").strip().casefold())


def is_blank(cells: Sequence[str]) -> bool:
    return not "".join(cells).strip()


def find_header(rows: Sequence[NumberedCells], columns: Collection[str]) -> tuple[int, int]:
    """Find the first row that names the most known columns, and return how many it names and its index."""
    scores = [len({column_name(cell) for cell in cells[:1000]}.intersection(columns)) for _, cells in rows]
    best = max(scores, default=0)
    return best, scores.index(best) if best else 0


def no_header(file: str, columns: Collection[str]) -> InputError:
    return refusal(file, NO_HEADER, f"Name the columns in a row: {', '.join(list(columns)[:8])}")


def missing_columns(file: str, header: NumberedCells, required: Collection[str]) -> list[Problem]:
    names = [column_name(cell) for cell in header[1][:1000]]
    fix = f"Add it to the header row, which has: {', '.join(filter(None, names))[:200]}"
    fixes = {"locale": f"{fix}. If all its rows have one locale, --locale TAG does instead"}
    missing = [name for name in required if name not in names]
    return [Problem(file, "there is no such column", fixes.get(name, fix), header[0], name) for name in missing]


def name_cells(
    file: str, header: NumberedCells, rows: Iterable[NumberedCells], columns: Collection[str], problems: list[Problem]
) -> Iterator[Record]:
    """Yield the records under a header, and skip the repeats of the header that joined files have."""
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
