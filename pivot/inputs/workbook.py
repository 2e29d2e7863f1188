"""Reads and writes xlsx workbooks. What is read is the text that a cell shows, and what is written is only text."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any

from pivot.core import limits
from pivot.errors import InputError
from pivot.inputs.text import Findings, check_count, refusal

Row = tuple[int, Sequence[str]]
"""A line number and the cells on that line."""

_INSTRUCTIONS = "Instructions"
_EXCEL_ROWS, _CELL_CHARACTERS, _SPARE_ROWS = 1_048_576, 32_767, 1000
_CUT = " [cut: too long for a cell]"
_STARTS_FORMULA = re.compile(r"[\t\r]|[\s\ufeff]*[=+\-@＝＋－＠]")
# Excel writes the characters that XML cannot carry as `_xHHHH_`.
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})"')
_DIGITS = re.compile(r"(#,##)?(0+)(?:\.(0+))?(%)?")


class Unreadable(str):
    """Describes a cell whose typed text is lost. That is an error only in a column that the caller wants."""


class Unformatted(str):
    """This number was read without its cell's format, so the sheet shows it differently."""


def read_sheets(file: str, data: bytes, findings: Findings) -> dict[str, list[Row]]:
    """Return the rows of each visible sheet that has any, apart from the sheets of instructions and choices."""
    sheets = {}
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            book = _Workbook(file, data, archive)
            for page in book.open(values=True).worksheets:
                if page.title.strip().title() in (_INSTRUCTIONS, "Choices"):  # Older briefs have the second.
                    continue
                if page.sheet_state != "visible":
                    findings.notices.append(f"{file}[{page.title}]: skipped, as the sheet is hidden")
                elif rows := book.rows(page):
                    sheets[page.title] = rows
    except InputError:
        raise
    except Exception:  # openpyxl lets through whatever its zip, XML and attribute code raises.
        raise refusal(file, "the file is damaged, or is not an xlsx workbook", "Save it again as .xlsx") from None
    return sheets


class _Workbook:
    def __init__(self, file: str, data: bytes, archive: zipfile.ZipFile) -> None:
        self._file, self._data, self._archive, self._cells = file, data, archive, 0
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

    def open(self, *, values: bool) -> Any:
        from openpyxl.reader.excel import ExcelReader

        reader: Any = ExcelReader(io.BytesIO(self._data), read_only=True, data_only=values, keep_links=False)
        reader.read_strings = lambda: reader.shared_strings.extend(self._strings(reader.package))
        reader.read()
        return reader.wb

    def _strings(self, package: Any) -> Iterator[str]:
        """Keep `_xHHHH_` escapes whole. openpyxl drops half of some, after which they cannot be undone."""
        from defusedxml.ElementTree import iterparse
        from openpyxl.xml.constants import SHARED_STRINGS

        part = package.find(SHARED_STRINGS)
        for _, node in iterparse(self._archive.open(part.PartName[1:])) if part else ():
            if node.tag.endswith("}si"):
                yield "".join(run.text or "" for run in (*node.findall("{*}t"), *node.findall("{*}r/{*}t")))
                node.clear()

    def rows(self, page: Any) -> list[Row]:
        source = self._archive.read(page._worksheet_path)
        formulas = self._cell_rows(self.open(values=False)[page.title]) if _FORMULA.search(source) else repeat(())
        rows = {}
        for line, (cells, typed) in enumerate(zip(self._cell_rows(page), formulas, strict=False), 1):
            texts = ["" if cell.value is None else _shown(cell) for cell in cells]
            for index, cell in enumerate(typed):
                if cell.data_type == "f" and cells[index].value is None and cells[index].data_type == "n":
                    texts[index] = Unreadable("a formula that was never calculated")
            if "".join(texts).strip():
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
        from openpyxl.utils import range_boundaries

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
        return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value)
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
    return f"{value:.15g}" if plain else Unformatted(f"{value:.15g}")


def defuse(text: str) -> str:
    """Put an apostrophe before a CSV cell that a spreadsheet would run as a formula."""
    return f"'{text}" if _STARTS_FORMULA.match(text) else text


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    width: int = 16
    choices: Sequence[str] = ()
    """The column's drop-down offers these few words, which hold no comma or quote."""
    wrap: bool = False


@dataclass(frozen=True, slots=True)
class Sheet:
    name: str
    columns: Sequence[Column]
    rows: Iterable[Sequence[object]]
    """Each row has one value for each column, and None is an empty cell."""


def instructions(title: str, paragraphs: Iterable[str]) -> Sheet:
    """Make a sheet of prose, which the reader skips."""
    return Sheet(_INSTRUCTIONS, [Column(title, width=120, wrap=True)], [[text] for text in paragraphs])


def workbook_bytes(sheets: Sequence[Sheet]) -> bytes:
    """Make a workbook of the sheets, in order. Text past Excel's cell size is visibly cut."""
    from openpyxl import Workbook

    book = Workbook()
    book.remove(book.worksheets[0])
    for sheet in sheets:
        _fill(book.create_sheet(sheet.name), sheet)
    book.save(file := io.BytesIO())
    return file.getvalue()


def _fill(page: Any, sheet: Sheet) -> None:
    from openpyxl.styles import Alignment, Font
    from openpyxl.worksheet.datavalidation import DataValidation

    page.freeze_panes, rows = "A2", list(sheet.rows)
    for index, column in enumerate(sheet.columns):
        head, alignment = _put(page.cell(1, index + 1), column.name), Alignment(wrap_text=column.wrap, vertical="top")
        head.font, whole = Font(bold=True), page.column_dimensions[letter := head.column_letter]
        # The Text format stops Excel from turning what is typed later into a number, a date or a formula.
        whole.width, whole.number_format, whole.alignment = column.width, "@", alignment
        for line, row in enumerate(rows, 2):
            _put(page.cell(line, index + 1), row[index]).alignment = alignment
        if column.choices:
            rule = DataValidation("list", f'"{",".join(column.choices)}"', allow_blank=True, showErrorMessage=True)
            rule.add(f"{letter}2:{letter}{len(rows) + _SPARE_ROWS}")
            page.add_data_validation(rule)


def _put(cell: Any, value: object) -> Any:
    cell.number_format = "@"
    if value is not None and value != "":
        text = _NOT_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", str(value))
        cell.value = text if len(text) <= _CELL_CHARACTERS else text[: _CELL_CHARACTERS - len(_CUT)] + _CUT
        cell.data_type = "s"
    return cell
