"""Writes xlsx workbooks for people to fill in. Every cell is text, and none is a formula."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pivot.errors import PivotError
from pivot.inputs.spreadsheet_text import escape_cell

INSTRUCTIONS = "Instructions"
CHOICES = "Choices"
"""The reader skips sheets with these two names."""

_CELL_CHARACTERS = 32_767
_CUT = " [cut: too long for a cell]"
_SPARE_ROWS = 1000


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    width: int = 16
    choices: Sequence[str] = ()
    """The column's drop-down offers these values."""
    wrap: bool = False


@dataclass(frozen=True, slots=True)
class Sheet:
    name: str
    columns: Sequence[Column]
    rows: Iterable[Sequence[object]]
    """Each row has one value for each column, and None is an empty cell."""


def instructions(title: str, paragraphs: Iterable[str]) -> Sheet:
    """Make a sheet of prose, which the reader skips."""
    return Sheet(INSTRUCTIONS, [Column(title, width=120, wrap=True)], [[text] for text in paragraphs])


def write_workbook(path: Path, sheets: Sequence[Sheet]) -> None:
    """Write the sheets in order, replacing any file at `path`. Text past Excel's cell size is visibly cut."""
    from openpyxl import Workbook

    book = Workbook()
    book.remove(book.worksheets[0])
    pages = [book.create_sheet(sheet.name) for sheet in sheets]
    for page, sheet in zip(pages, sheets, strict=True):
        _fill(page, sheet)
        _add_drop_downs(book, page, sheet.columns)
    content = io.BytesIO()
    book.save(content)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.getvalue())
    except OSError as error:
        raise PivotError(f"Cannot write {path}: {error.strerror}. Close it if it is open, or choose another.") from None


def _fill(page: Any, sheet: Sheet) -> None:
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    alignments = [Alignment(wrap_text=column.wrap, vertical="top") for column in sheet.columns]
    for index, column in enumerate(sheet.columns):
        _put(page.cell(1, index + 1), column.name).font = Font(bold=True)
        whole = page.column_dimensions[get_column_letter(index + 1)]
        # The Text format stops Excel from turning what is typed later into a number, a date or a formula.
        whole.width, whole.number_format, whole.alignment = column.width, "@", alignments[index]
    for line, row in enumerate(sheet.rows, 2):
        for index, value in enumerate(row):
            _put(page.cell(line, index + 1), value).alignment = alignments[index]
    page.freeze_panes = "A2"


def _put(cell: Any, value: object) -> Any:
    cell.number_format = "@"
    if value is not None and value != "":
        text = escape_cell(str(value))
        cell.value = text if len(text) <= _CELL_CHARACTERS else text[: _CELL_CHARACTERS - len(_CUT)] + _CUT
        cell.data_type = "s"
    return cell


def _add_drop_downs(book: Any, page: Any, columns: Sequence[Column]) -> None:
    """Put the choices on a hidden sheet, because a list inside the rule cannot hold commas or over 255 characters."""
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    for index, column in enumerate(columns, 1):
        if not column.choices:
            continue
        lists = book[CHOICES] if CHOICES in book else book.create_sheet(CHOICES)
        lists.sheet_state = "hidden"
        place = lists.max_column + 1
        for line, choice in enumerate(column.choices, 1):
            _put(lists.cell(line, place), choice)
        source, letter = get_column_letter(place), get_column_letter(index)
        cells = f"{CHOICES}!${source}$1:${source}${len(column.choices)}"
        rule = DataValidation(type="list", formula1=cells, allow_blank=True, showErrorMessage=True)
        rule.add(f"{letter}2:{letter}{page.max_row + _SPARE_ROWS}")
        page.add_data_validation(rule)
