"""Reads the sheets of an xlsx workbook as the text that its cells show."""

import io
import re
import warnings
import zipfile
from collections.abc import Collection, Iterator
from itertools import repeat
from typing import Any

from defusedxml.ElementTree import iterparse
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import range_boundaries
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from pivot.core import limits
from pivot.errors import InputError, Problem
from pivot.inputs.grid import (
    HEADER_ROWS,
    NumberedCells,
    Record,
    Unreadable,
    find_header,
    is_blank,
    missing_columns,
    name_cells,
    no_header,
)
from pivot.inputs.source import Remarks, check_count, refusal
from pivot.inputs.spreadsheet_text import unescape_cell
from pivot.inputs.workbook import CHOICES, INSTRUCTIONS

_EXCEL_ROWS = 1_048_576
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})"')
_DIGITS = re.compile(r"(#,##)?(0+)(?:\.(0+))?(%)?")


class _Unformatted(str):
    """This number was read without its cell's format, so the sheet shows it differently."""

    __slots__ = ()


class _Reader(ExcelReader):
    def read_strings(self) -> None:
        """Keep `_xHHHH_` escapes whole. openpyxl drops half of some, after which they cannot be undone."""
        part = next((part for part in self.package.Override if part.ContentType == SHARED_STRINGS), None)
        if part is None:
            return
        tag, strings = f"{{{SHEET_MAIN_NS}}}", []
        with self.archive.open(part.PartName[1:]) as source:
            for _, node in iterparse(source):
                if node.tag == f"{tag}si":
                    runs = (*node.findall(f"{tag}t"), *node.findall(f"{tag}r/{tag}t"))
                    strings.append("".join(run.text or "" for run in runs))
                    node.clear()
        self.shared_strings = strings


def read_xlsx(
    file: str,
    data: bytes,
    columns: Collection[str],
    required: Collection[str],
    problems: list[Problem],
    remarks: Remarks,
) -> Iterator[Record]:
    """Yield the records of each visible sheet that has a header row."""
    tables, (sheets, hidden) = [], _read_sheets(file, data)
    for name, rows in sheets.items():
        score, index = find_header(rows[:HEADER_ROWS], columns)
        if score:
            tables.append((score, name, rows[index], rows[index + 1 :]))
    if not tables:
        raise no_header(file, columns)
    # A sheet of notes may name one column by chance.
    tables = [table for table in tables if table[0] > 1] or tables
    read = {table[1] for table in tables}
    remarks.notices += [f"{file}[{name}]: skipped, as the sheet is hidden" for name in hidden]
    remarks.notices += [
        f"{file}[{name}]: skipped, as it has no header row"
        for name, rows in sheets.items()
        if rows and name not in read
    ]
    for _, name, header, rows in tables:
        label = f"{file}[{name}]" if len(tables) > 1 else file
        if missing := missing_columns(label, header, required):
            problems += missing
        else:
            for record in name_cells(label, header, rows, columns, problems):
                remarks.warn(_lost_formats(record, columns))
                yield record


def _lost_formats(record: Record, columns: Collection[str]) -> Iterator[Problem]:
    for name, value in record.data.items():
        if isinstance(value, _Unformatted) and name in columns:
            message = f"is read as {value}, without the cell's number format"
            yield Problem(record.file, message, "Format the column as Text, and type it", record.line, name, "warning")


def _read_sheets(file: str, data: bytes) -> tuple[dict[str, list[NumberedCells]], list[str]]:
    """Return the rows of each visible sheet, and the names of the hidden ones."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            _check_expansion(file, archive)
            return _Workbook(file, data, archive).sheets()
    except InputError:
        raise
    except Exception:  # openpyxl lets through whatever its zip, XML and attribute code raises.
        raise refusal(file, "the file is damaged, or is not an xlsx workbook", "Save it again as .xlsx") from None


def _check_expansion(file: str, archive: zipfile.ZipFile) -> None:
    if sum(part.file_size for part in archive.infolist()) > limits.WORKBOOK_BYTES:
        message = f"the workbook unpacks to more than {limits.WORKBOOK_BYTES:,} bytes"
        raise refusal(file, message, "Split it, or save it as CSV")
    elements = 0
    for part in archive.infolist():
        if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile
        with archive.open(part) as stream:
            while chunk := stream.read(1 << 20):
                elements += chunk.count(b"<") - chunk.count(b"</")
                check_count(file, elements)


class _Workbook:
    def __init__(self, file: str, data: bytes, archive: zipfile.ZipFile) -> None:
        self._file = file
        self._data = data
        self._archive = archive
        self._cells = 0

    def sheets(self) -> tuple[dict[str, list[NumberedCells]], list[str]]:
        skipped = (INSTRUCTIONS.casefold(), CHOICES.casefold())
        pages = [page for page in self._open(values=True).worksheets if page.title.strip().casefold() not in skipped]
        visible = {page.title: self._rows(page) for page in pages if page.sheet_state == "visible"}
        return visible, [page.title for page in pages if page.title not in visible]

    def _open(self, *, values: bool) -> Any:
        reader = _Reader(io.BytesIO(self._data), read_only=True, data_only=values, keep_links=False)
        reader.read()
        return reader.wb

    def _rows(self, page: Any) -> list[NumberedCells]:
        source = self._archive.read(page._worksheet_path)
        formulas = self._cell_rows(self._open(values=False)[page.title]) if _FORMULA.search(source) else repeat(())
        rows = {}
        for line, (cells, typed) in enumerate(zip(self._cell_rows(page), formulas, strict=False), 1):
            texts = ["" if cell.value is None else _shown(cell) for cell in cells]
            for index, cell in enumerate(typed):
                if cell.data_type == "f" and cells[index].value is None and cells[index].data_type == "n":
                    texts[index] = Unreadable("a formula that was never calculated")
            if not is_blank(texts):
                rows[line] = texts
        for cell_range in _MERGED.findall(source):
            self._fill_down(rows, cell_range.decode())
        return list(rows.items())

    def _cell_rows(self, page: Any) -> Iterator[Any]:
        page.reset_dimensions()  # The stated size is often wrong, in either direction.
        for line, cells in enumerate(page.iter_rows(), 1):
            self._count(len(cells) or 1)
            if line > _EXCEL_ROWS:
                raise refusal(self._file, f"a sheet has more than {_EXCEL_ROWS:,} rows", "Save it again as .xlsx")
            yield cells

    def _count(self, cells: int) -> None:
        self._cells += cells
        check_count(self._file, self._cells)

    def _fill_down(self, rows: dict[int, list[str]], cell_range: str) -> None:
        """Copy the value of a cell that is merged over several rows into each of those rows."""
        column, top, _, bottom = (bound or 1 for bound in range_boundaries(cell_range))
        if len(rows.get(top, ())) < column:
            return
        for line in range(top + 1, bottom + 1):
            self._count(column)
            if line in rows:
                rows[line] += [""] * (column - len(rows[line]))
                rows[line][column - 1] = rows[top][column - 1]


def _shown(cell: Any) -> str:
    value = cell.value
    if cell.data_type == "e":
        return Unreadable(f"the spreadsheet error {value}")
    if isinstance(value, str):
        return unescape_cell(value)
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, int | float):
        return Unreadable(f"a date or time ({value}), and what was typed is lost")
    if abs(value) >= 1e15:
        return Unreadable("a number so long that its last digits are lost")
    if style := _DIGITS.fullmatch(cell.number_format or ""):
        grouped, whole, decimals, percent = (group or "" for group in style.groups())
        width = len(whole) + (len(decimals) + 1 if decimals else 0)
        return f"{value * (100 if percent else 1):0{width}{',' if grouped else ''}.{len(decimals)}f}{percent}"
    plain = (cell.number_format or "General") in ("General", "@")
    return f"{value:.15g}" if plain else _Unformatted(f"{value:.15g}")
