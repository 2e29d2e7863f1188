"""Reads a file's bytes or text within the size limits, and collects what is wrong with it."""

import codecs
import json
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from charset_normalizer import from_bytes

from pivot.core import limits
from pivot.errors import InputError, Problem

MAX_VALUES = 5_000_000
MAX_PROBLEMS = 10_000

_RESAVE = "Save it as UTF-8 text, or as .xlsx"
_CONVERT = "In Python: pandas.read_parquet(FILE).to_json('cases.jsonl', orient='records', lines=True) converts it"
_NOT_TEXT = {
    b"PK\x03\x04": ("a workbook or a zip archive", _RESAVE),
    b"\xd0\xcf\x11\xe0": ("an old or password-protected Office file", _RESAVE),
    b"\x1f\x8b": ("compressed with gzip", _RESAVE),
    b"%PDF-": ("a PDF", _RESAVE),
    b"PAR1\x15": ("Parquet", _CONVERT),
}


@dataclass(slots=True, kw_only=True)
class Findings:
    """What a reader has to say about a file, apart from its contents."""

    errors: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    headers: dict[str, str] = field(default_factory=dict)
    """Each column's header as it was typed, under its `column_name`."""

    def add(self, *problems: Problem) -> None:
        """Keep the problems. Raise InputError to stop the reading once there are too many errors."""
        for problem in problems:
            if len(self.errors) >= MAX_PROBLEMS:
                message = f"stopped after {MAX_PROBLEMS:,} problems"
                raise refusal(problem.file, message, "Mend those first", problem.line)
            (self.errors if problem.level == "error" else self.warnings).append(problem)


def refusal(file: Path | str, message: str, fix: str, line: int | None = None) -> InputError:
    """Make the error for a file that cannot be read any further."""
    return InputError([Problem(str(file), message, fix, line)])


@contextmanager
def collecting(problems: list[Problem]) -> Iterator[None]:
    """Catch an InputError from the block, and add its problems to the list."""
    try:
        yield
    except InputError as error:
        problems += error.problems


def summarised(problems: Iterable[Problem]) -> list[Problem]:
    """Sort problems by file and line. A mistake that is made in more than three rows is listed once."""
    groups: dict[tuple[str, ...], list[Problem]] = {}
    for problem in dict.fromkeys(problems):
        # Errors with one fix are one mistake, although each message may quote its own row's value.
        wording = "" if problem.fix and problem.level == "error" else problem.message
        groups.setdefault((problem.file, problem.field, problem.fix, wording), []).append(problem)
    listed = []
    for first, *others in groups.values():
        if len(others) < 3:
            listed += [first, *others]
        else:
            lines = ", ".join(list(dict.fromkeys(str(other.line) for other in others))[:12])
            more = f"likewise in {len(others):,} more: lines {lines}{', …' if others[12:] else ''}"
            listed.append(replace(first, message=f"{first.message} ({more})"))
    rank = {file: index for index, file in enumerate(dict.fromkeys(problem.file for problem in listed))}
    return sorted(listed, key=lambda problem: (rank[problem.file], problem.line or 0))


@lru_cache(maxsize=4096)
def column_name(header: str) -> str:
    """Normalise a header or key, so that ` Case ID `, `case-id` and `CASE_ID*` all become `case_id`."""
    visible = "".join(c for c in unicodedata.normalize("NFKC", header[:200]) if unicodedata.category(c) != "Cf")
    return re.sub(r"[\s-]+", "_", visible.strip().rstrip("*:").strip().casefold())


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def check_count(file: Path | str, values: int) -> None:
    if values > MAX_VALUES:
        raise refusal(file, f"the file holds more than {MAX_VALUES:,} values", "Split it into several files")


def read_bytes(path: Path) -> bytes:
    if path.is_dir():
        raise refusal(path, "this is a folder", "Name a file in it")
    try:
        size = path.stat().st_size if path.is_file() else limits.FILE_BYTES  # A pipe has no size.
        with path.open("rb") as stream:
            data = stream.read(min(size, limits.FILE_BYTES) + 1)
    except FileNotFoundError:
        raise refusal(path, "there is no such file or folder", "Check the path") from None
    except OSError as error:
        raise refusal(path, f"cannot be read: {error.strerror}", "Check the path and its permissions") from None
    if len(data) > limits.FILE_BYTES:
        raise refusal(path, f"the file is larger than {limits.FILE_BYTES:,} bytes", "Split it into several files")
    return data


def read_text(path: Path, encoding: str | None = None) -> str:
    """Return a file's text, with LF for every kind of line end."""
    return unix_lines(decode(path, read_bytes(path), encoding))


def decode(path: Path, data: bytes, encoding: str | None = None) -> str:
    """Return the text of a file. `encoding` applies only if the file is not Unicode, so a folder may be mixed."""
    for start, (kind, fix) in _NOT_TEXT.items():
        if data.startswith(start):
            raise refusal(path, f"the file is {kind}, not text", fix)
    named, form = _code_page(path, encoding or "utf-8"), json.detect_encoding(data)
    allowed = [named if data.isascii() else form, named] if form == "utf-8" else [form.removesuffix("-sig")]
    # Attacks are full of odd characters, so no reading may lose for looking messy.
    match = from_bytes(data, cp_isolation=allowed, threshold=math.inf, steps=1, chunk_size=1).best()
    if match is None:
        line = data.decode(allowed[-1], "replace").partition("\ufffd")[0].count("\n") + 1
        fix = (
            "Save it as UTF-8 ('CSV UTF-8' in Excel), or name the code page: "
            "--encoding cp874 for Windows Thai, --encoding cp1252 for Western European"
        )
        raise refusal(path, f"cannot be read as {allowed[-1]}: it is damaged, or in a legacy code page", fix, line)
    if "\0" in str(match):
        raise refusal(path, "the file holds NUL bytes, so it is damaged or not text", _RESAVE)
    return str(match).lstrip("\ufeff").removesuffix("\x1a")


def _code_page(path: Path, encoding: str) -> str:
    """Return Python's name for an encoding. Unicode needs no naming, so each of its forms gives `utf-8`."""
    name = re.sub(r"^(?:windows|x-windows|ms)?[-_]?(\d{3,4})$", r"cp\1", encoding.strip().lower())
    try:
        b"x".decode(name, "ignore")
    except (LookupError, ValueError):
        raise refusal(path, f"{encoding!r} is not an encoding", "Use a name such as cp874, cp1252 or utf-16") from None
    name = codecs.lookup(name).name
    return "utf-8" if name.startswith(("utf-8", "utf-16", "utf-32")) else name
