"""Reads CSV and TSV with any usual separator."""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from pivot.core import limits
from pivot.errors import InputError, Problem
from pivot.inputs.grid import (
    HEADER_ROWS,
    NumberedCells,
    Record,
    column_name,
    find_header,
    is_blank,
    missing_columns,
    name_cells,
    no_header,
)
from pivot.inputs.source import Remarks, add_problem, check_count, refusal

_MOST_BAD_QUOTES = 20  # Each bad quote can cost another pass over the rest of the file.
_SEPARATORS = ",;\t|"
_SEP_LINE = re.compile(r'"?sep=([^"\r\n])"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]*+(?:\r\n|\r|\n)|[^\r\n]+")
_QUOTING = 'Put the whole cell in double quotes, and write a quote inside it as ""'


@dataclass(frozen=True, slots=True)
class _Table:
    file: str
    text: str
    separator: str
    strict: bool = False
    quoted: bool = True
    spaced: bool = False

    def rows(self, after: int = 0) -> Iterator[NumberedCells]:
        """Yield the rows that are not blank, starting at the line below `after`."""
        reader = csv.reader(
            (match[0] for match in islice(_LINE.finditer(self.text), after, None)),
            delimiter=self.separator,
            strict=self.strict,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.spaced,
        )
        line = after + 1
        try:
            for cells in reader:
                if not is_blank(cells):
                    yield line, cells
                line = after + reader.line_num + 1
        except csv.Error:
            raise refusal(self.file, "a cell starts with a quote but does not end with one", _QUOTING, line) from None


def read_delimited(
    file: str, text: str, columns: Collection[str], required: Collection[str], problems: list[Problem], remarks: Remarks
) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES))
    table, header = _find_table(file, _unix_if_uniform(text), columns)
    if missing := missing_columns(file, header, required):
        raise InputError(missing)
    if table.separator == "\t" and _is_unquoted(table, header):
        table = replace(table, quoted=False)
    header = next(table.rows(header[0] - 1))
    rows = _refuse_wide_rows(table, header, _past_bad_quotes(table, header, problems), problems)
    yield from name_cells(file, header, _warn_of_moved_text(table, header, rows, remarks), columns, problems)


def _past_bad_quotes(table: _Table, header: NumberedCells, problems: list[Problem]) -> Iterator[NumberedCells]:
    """Yield the rows under the header. If a row's quote is never closed, report it and go on from the next line."""
    rows: Iterator[NumberedCells] = islice(table.rows(header[0] - 1), 1, None)
    for _ in range(_MOST_BAD_QUOTES):
        try:
            yield from rows
        except InputError as error:
            add_problem(problems, error.problems[0])
            rows = table.rows(error.problems[0].line or 0)
        else:
            return
    yield from rows


def _warn_of_moved_text(
    table: _Table, header: NumberedCells, rows: Iterator[NumberedCells], remarks: Remarks
) -> Iterator[NumberedCells]:
    """Warn of rows that are well formed, but in which a stray quote or comma has probably moved some text."""
    names = [column_name(name) for name in header[1]]
    after = names.index("text") + 1 if "text" in names and table.separator == "," and not table.spaced else None
    for line, cells in rows:
        if _swallows_rows(table, cells, len(names)):
            message = "a quote joins this row to those below it, although each looks like a row of its own"
            remarks.warn([Problem(table.file, message, _QUOTING, line, level="warning")])
        elif after and len(cells) > after and _runs_on(cells[:after], cells[after]):
            message = f"ends at a comma, and {cells[after][:40]!r} is read as the next column"
            fix = "If that is part of the text, put double quotes around the cell"
            remarks.warn([Problem(table.file, message, fix, line, "text", "warning")])
        yield line, cells


def _swallows_rows(table: _Table, cells: Sequence[str], width: int) -> bool:
    lines = table.separator.join(cells).split("\n")
    return len(lines) > 1 and all(line.count(table.separator) == width - 1 for line in lines if line.strip())


def _runs_on(before: Sequence[str], cell: str) -> bool:
    """Say whether a cell seems to continue a sentence, because only its comma has a space after it."""
    return cell.startswith(" ") and not cell.isspace() and not any(other.startswith(" ") for other in before[1:])


def _unix_if_uniform(text: str) -> str:
    """Turn line breaks into LF if all of them are CRLF or all are CR, even those inside cells.

    If they are mixed, as in files from Excel, the breaks inside a cell were typed that way and are kept.
    """
    feeds, returns = text.count("\n"), text.count("\r")
    if not feeds:
        return text.replace("\r", "\n")
    return text.replace("\r\n", "\n") if feeds == returns == text.count("\r\n") else text


def _find_table(file: str, text: str, columns: Collection[str]) -> tuple[_Table, NumberedCells]:
    declared = _SEP_LINE.match(text)
    separators = declared[1] if declared else _SEPARATORS
    check_count(file, max(map(text.count, separators)) + text.count("\n"))
    found: list[tuple[int, _Table, NumberedCells]] = []
    for separator in separators:
        table = _Table(file, text, separator)
        rows = list(islice(replace(table, spaced=separator != " ").rows(1 if declared else 0), HEADER_ROWS))
        score, index = find_header(rows, columns)
        if score:
            found.append((score, table, rows[index]))
    if not found:
        raise no_header(file, columns)
    _, table, (line, names) = max(found, key=lambda candidate: candidate[0])
    as_typed = next(table.rows(line - 1))[1]
    # Spaces after a separator belong to the layout only where the header has them too.
    spaced = len(as_typed) > 1 and all(cell.startswith(" ") for cell in as_typed[1:] if cell)
    return replace(table, strict=True, spaced=spaced), (line, names)


def _is_unquoted(table: _Table, header: NumberedCells) -> bool:
    """Say whether quotes are ordinary characters, as in the TSV that scripts write.

    They are if they do not pair up, or if they pair up only across whole rows.
    """
    with suppress(InputError):
        if not any(_swallows_rows(table, cells, len(header[1])) for _, cells in table.rows(header[0] - 1)):
            return False
    rows = replace(table, quoted=False).rows(header[0] - 1)
    return '""' not in table.text and all(len(cells) == len(header[1]) for _, cells in rows)


def _refuse_wide_rows(
    table: _Table, header: NumberedCells, rows: Iterator[NumberedCells], problems: list[Problem]
) -> Iterator[NumberedCells]:
    """Refuse each row that is wider than the header, because a separator in its text has shifted its cells."""
    width = len(header[1])
    all_padded: bool | None = None
    for line, cells in rows:
        if len(cells) > width:
            if all_padded is None:
                all_padded = len({len(cells) for _, cells in _past_bad_quotes(table, header, [])}) == 1
            if not (all_padded and is_blank(cells[width:])):
                message = f"the row has {len(cells)} cells and the header {width}"
                fix = f"Put double quotes around a cell that holds {table.separator!r}"
                add_problem(problems, Problem(table.file, message, fix, line))
                continue
        yield line, cells
