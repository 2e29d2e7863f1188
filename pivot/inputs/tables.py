"""Reads records from JSONL, JSON, YAML, CSV, TSV and xlsx files, as people save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from pivot.core import limits
from pivot.errors import InputError, Problem
from pivot.inputs.parsing import REPEATED_KEY, Record, parse_json, parse_yaml
from pivot.inputs.text import Findings, check_count, collecting, column_name, decode, read_bytes, refusal, unix_lines
from pivot.inputs.workbook import Row, Unformatted, Unreadable, read_sheets

SUFFIXES = (".jsonl", ".ndjson", ".json", ".yaml", ".yml", ".csv", ".tsv", ".xlsx", ".xlsm")
OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".numbers")

_HEADER_ROWS = 50
_SEP_LINE = re.compile(r'"?sep=([^"\r\n])"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
_ONE_LINE_OBJECT = re.compile(r"(?:^|\r)\ufeff?\{[^\r\n]*\}[ \t]*(?:\r|$)", re.MULTILINE)


def read_records(
    path: Path,
    findings: Findings,
    is_column: Callable[[str], bool],
    *,
    required: Collection[str] = (),
    encoding: str | None = None,
) -> list[Record]:
    """Return the sound records of a file, and add what is wrong with the others to `findings`.

    A record's keys are normalised, its numbers stay text, and its empty values are left out. `is_column` knows the
    names that tell the header row from a title, and other columns are returned too. A table must have the `required`
    columns, though their cells may be empty.
    """
    reader, records = _Reader(str(path), findings, is_column, required), list[Record]()
    with collecting(findings.errors):
        data = read_bytes(path)
        if path.suffix.lower() in OTHER_SPREADSHEETS:
            raise refusal(path, f"{path.suffix} files cannot be read", "Save it as .xlsx or as CSV UTF-8")
        if data.startswith(b"PK\x03\x04"):
            records += reader.workbook(data)
        elif (text := decode(path, data, encoding)).strip():
            form = _format_of(path, text)
            records += reader.delimited(text) if form == "csv" else reader.objects(unix_lines(text), form)
    return records


def _format_of(path: Path, text: str) -> str:
    """Choose `jsonl`, `json`, `yaml` or `csv` by the file's ending, or by its content if the ending leaves doubt."""
    suffix, start = path.suffix.lower(), text[:4096].lstrip()
    if suffix in (".yaml", ".yml"):
        return "yaml"
    if suffix in (".csv", ".tsv"):
        return "csv"
    if start.startswith("["):
        return "json"
    if suffix in (".jsonl", ".ndjson"):
        return "json" if re.match(r"\{\s*[\r\n]", start) and not _ONE_LINE_OBJECT.search(text[:4096]) else "jsonl"
    if suffix == ".json" or start.startswith("{"):
        return "json"
    return "yaml" if re.search(r"^(?:- +)?\w+:(?: |\r?$)", start.partition(",")[0], re.MULTILINE) else "csv"


@dataclass(frozen=True, slots=True)
class _Reader:
    file: str
    findings: Findings
    is_column: Callable[[str], bool]
    required: Collection[str]

    def workbook(self, data: bytes) -> Iterator[Record]:
        """Read each visible sheet that has a header row."""
        sheets = read_sheets(self.file, data, self.findings)
        headers = {name: self._header(rows) for name, rows in sheets.items()}
        known = {name: score[0] for name, (score, _) in headers.items()}
        # A sheet of notes may name one column by chance.
        chosen = [name for name in sheets if known[name] > 1] or [name for name in sheets if known[name]]
        chosen = chosen or list(sheets)[:1]
        for name, rows in sheets.items():
            if name in chosen:
                label = f"{self.file}[{name}]" if chosen[1:] else self.file
                yield from self._named(label, *(row for row in rows if row[0] >= headers[name][1]))
            else:
                self.findings.notices.append(f"{self.file}[{name}]: skipped, as it has no header row")

    def delimited(self, text: str) -> Iterator[Record]:
        """Read CSV or TSV. Its separator is the one that gives the best header row."""
        csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES))
        # Where line ends are mixed, as in files from Excel, the breaks inside a cell were typed that way and are kept.
        if "\n" not in text or text.count("\n") == text.count("\r") == text.count("\r\n"):
            text = unix_lines(text)
        declared = _SEP_LINE.match(text)
        separators = declared[1] if declared else ",;\t|"
        check_count(self.file, max(map(text.count, separators)) + text.count("\n"))
        lines = io.StringIO(text[declared.end() if declared else 0 :], newline="").readlines()
        headers = {
            separator: self._header(self._cells(lines, 1, delimiter=separator, skipinitialspace=separator != " "))
            for separator in separators
        }
        separator = max(headers, key=lambda separator: headers[separator][0])
        if not (first := headers[separator][1]):
            return
        # Spaces after a separator belong to the layout only where the header has them too.
        _, *typed = next(self._cells(lines, first, delimiter=separator))[1]
        spaced = bool(typed) and all(cell.startswith(" ") for cell in typed if cell)
        quoting = csv.QUOTE_NONE if separator == "\t" and _is_plain_tsv(lines[first - 1 :]) else csv.QUOTE_MINIMAL
        dialect = {"delimiter": separator, "skipinitialspace": spaced, "quoting": quoting, "strict": True}
        header, *rows = self._cells(lines, first, **dialect)
        # A separator in a text shifts the cells after it, so a row may be wider than the header only as every row is.
        width, all_padded = len(header[1]), len({len(cells) for _, cells in rows}) == 1
        extras = {line: cells[width:] for line, cells in rows if cells[width:]}
        wide = {line: width + len(extra) for line, extra in extras.items() if "".join(extra).strip() or not all_padded}
        fix = f"Put double quotes around a cell that holds {separator!r}"
        for line, count in wide.items():
            self.findings.add(Problem(self.file, f"the row has {count} cells and the header {width}", fix, line))
        yield from self._named(self.file, header, *(row for row in rows if row[0] not in wide))

    def _cells(self, lines: Sequence[str], first: int, **dialect: Any) -> Iterator[Row]:
        """Yield the rows that are not blank, from the line `first` on."""
        reader, line = csv.reader(islice(lines, first - 1, None), **dialect), first
        try:
            for cells in reader:
                if "".join(cells).strip():
                    yield line, cells
                line = first + reader.line_num
        except csv.Error:
            fix = 'Put the whole cell in double quotes, and write a quote inside it as ""'
            raise refusal(self.file, "a cell starts with a quote but does not end with one", fix, line) from None

    def _header(self, rows: Iterable[Row]) -> tuple[tuple[int, int], int]:
        """Return the score and line of the first row with the most known columns, or else with the most short names."""
        scores = []
        for line, cells in islice(rows, _HEADER_ROWS):
            names = {column_name(cell) for cell in cells[:1000]}
            known = sum(map(self.is_column, names))
            sure = known > 1 or (known and names.issuperset(self.required))
            scores.append(((known, 0) if sure else (0, sum(0 < len(name) < 60 for name in names)), line))
        return max(scores, key=lambda scored: scored[0], default=((0, 0), 0))

    def _named(self, file: str, header: Row, *rows: Row) -> Iterator[Record]:
        """Yield the records under a header, and skip the repeats of the header that joined files have."""
        names = [column_name(cell) for cell in header[1]]
        self.findings.headers |= {name: cell.strip() for name, cell in zip(names, header[1], strict=True) if name}
        if missing := [name for name in self.required if name not in names]:
            fix = f"Add it to the header row, which has: {', '.join(filter(None, names))[:200]}"
            self.findings.add(*(Problem(file, "there is no such column", fix, header[0], name) for name in missing))
            return
        for name, count in Counter(names).items():
            if count > 1 and self.is_column(name):
                self.findings.add(Problem(file, "two columns have this name", "Rename one of them", header[0], name))
        for line, cells in rows:
            filled = ((index, cell) for index, cell in enumerate(cells) if cell.strip())
            data = {"".join(names[index : index + 1]) or f"column_{index + 1}": cell for index, cell in filled}
            if any(column_name(cell) != name for name, cell in data.items()):
                record = Record(data, file, line)
                if self._is_whole(record):
                    yield record

    def _is_whole(self, record: Record) -> bool:
        """Report the wanted cells whose text a spreadsheet has changed, and say whether none of it is lost."""
        whole, fix = True, "Format the column as Text and type the value again"
        for name, cell in record.data.items():
            if isinstance(cell, Unformatted) and self.is_column(name):
                self.findings.add(record.problem(name, f"is read as {cell}, without its number format", fix, "warning"))
            elif isinstance(cell, Unreadable) and self.is_column(name):
                self.findings.add(record.problem(name, f"the cell holds {cell}", fix))
                whole = False
        return whole

    def objects(self, text: str, form: str) -> Iterator[Record]:
        """Read the records of a YAML, JSON or JSON Lines text."""
        items: Iterable[Record] = self._json_lines(text)
        if form != "jsonl":
            documents = parse_json(self.file, text) if form == "json" else parse_yaml(self.file, text, self.findings)
            items = (item for document in documents for item in self._items(document))
        for item in items:
            if not isinstance(item.data, dict):
                fix = 'Write each record with named fields, such as {"id": "a1", ...}'
                self.findings.add(item.problem("", "this is not a record", fix))
            elif len(keys := {column_name(key): key for key in item.data}) < len(item.data):
                self.findings.add(item.problem(Counter(map(column_name, item.data)).most_common()[0][0], *REPEATED_KEY))
            else:
                self.findings.headers |= keys
                data = {name: item.data[key] for name, key in keys.items() if item.data[key] not in (None, "")}
                yield Record(data, item.file, item.start, item.text if form != "jsonl" else "", item.steps)

    def _json_lines(self, text: str) -> Iterator[Record]:
        """A bad line is reported, and the rest are still read. Only LF ends a line, since a string may hold U+2028."""
        check_count(self.file, text.count("\n"))
        for line, row in enumerate(text.split("\n"), 1):
            try:
                yield from parse_json(self.file, row, line)
            except InputError as error:
                self.findings.add(*error.problems)

    def _items(self, document: Record) -> list[Record]:
        """A document is a list of records, one record, or a mapping around the list, such as `cases: [...]`."""
        if isinstance(document.data, dict):
            columns = [key for key in document.data if self.is_column(column_name(key))]
            lists = [key for key, value in document.data.items() if key not in columns and self._lists_records(value)]
            if lists[1:]:
                raise document.refusal(lists[1], "is a second list of records", "Join them into one")
            if lists and columns:
                raise document.refusal(columns[0], "stands outside the records", "Set it in each record")
            document = document.part(lists[0]) if lists else document
        if isinstance(document.data, list):
            return [document.part(index) for index in range(len(document.data))]
        return [] if document.data is None else [document]

    def _lists_records(self, value: object) -> bool:
        items = value if isinstance(value, list) else []
        return any(self.is_column(column_name(key)) for item in items if isinstance(item, dict) for key in item)


def _is_plain_tsv(lines: Sequence[str]) -> bool:
    """Say whether each line is a whole row and a quote is left open in it, as in the TSV that scripts write."""
    rows = [line.rstrip("\r\n").split("\t") for line in lines if line.strip()]
    cells = [cell for row in rows for cell in row if '"' in cell]
    is_open = any(cell.startswith('"') and not re.fullmatch('"[^"]*"', cell) for cell in cells)
    return is_open and len(set(map(len, rows))) == 1 and not any('""' in cell for cell in cells)
