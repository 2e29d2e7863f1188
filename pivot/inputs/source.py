"""Reads a file's bytes or text within the size limits, and collects what is wrong with it."""

import codecs
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from pivot.core import limits
from pivot.errors import InputError, Problem

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

MAX_VALUES = 5_000_000
MAX_PROBLEMS = 1000
_MAX_WARNINGS = 50

_WIDE_UNICODE = ("utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be")
_NOT_TEXT = {
    b"PK\x03\x04": "a workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    b"\x1f\x8b": "compressed with gzip",
    b"%PDF-": "a PDF",
}
_CONVERT_PARQUET = (
    "Convert it to JSON Lines, in Python: "
    "pandas.read_parquet(FILE).to_json('cases.jsonl', orient='records', lines=True, force_ascii=False)"
)
_RESAVE = "Save it as UTF-8 text, or as .xlsx"


@dataclass(slots=True, kw_only=True)
class Remarks:
    """Holds a reader's warnings about likely mistakes in a file, and its notices of what it skipped."""

    warnings: list[Problem] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def warn(self, warnings: Iterable[Problem]) -> None:
        self.warnings += islice(warnings, _MAX_WARNINGS - len(self.warnings))


def refusal(file: Path | str, message: str, fix: str, line: int | None = None) -> InputError:
    """Make the error for a file that cannot be read any further."""
    return InputError([Problem(str(file), message, fix, line)])


def add_problem(problems: list[Problem], problem: Problem) -> None:
    """Add a problem to the list, or raise InputError to stop the reading once the list is too long to be useful."""
    if len(problems) >= MAX_PROBLEMS:
        raise refusal(problem.file, f"stopped after {MAX_PROBLEMS:,} problems", "Mend those first", problem.line)
    problems.append(problem)


@contextmanager
def collecting(problems: list[Problem]) -> Iterator[None]:
    """Catch an InputError from the block, and add its problems to the list."""
    try:
        yield
    except InputError as error:
        problems += error.problems


def check_count(file: Path | str, values: int) -> None:
    if values > MAX_VALUES:
        raise refusal(file, f"the file holds more than {MAX_VALUES:,} values", "Split it into several files")


def read_bytes(path: Path) -> bytes:
    too_large = refusal(path, f"the file is larger than {limits.FILE_BYTES:,} bytes", "Split it into several files")
    try:
        if path.is_dir():
            raise refusal(path, "this is a folder", "Name a file in it")
        if path.stat().st_size > limits.FILE_BYTES:
            raise too_large
        data = bytearray()
        with path.open("rb") as stream:
            # A pipe has no size to check beforehand.
            while chunk := stream.read(1 << 20):
                data += chunk
                if len(data) > limits.FILE_BYTES:
                    raise too_large
    except FileNotFoundError:
        raise refusal(path, "there is no such file or folder", "Check the path") from None
    except OSError as error:
        raise refusal(path, f"cannot be read: {error.strerror}", "Check the path and its permissions") from None
    return bytes(data)


def read_text(path: Path, encoding: str | None = None) -> str:
    return decode(path, read_bytes(path), encoding)


def decode(path: Path, data: bytes, encoding: str | None = None) -> str:
    """Return the text of a file. `encoding` applies only if the file is not Unicode, so a folder may be mixed."""
    from charset_normalizer import from_bytes

    for start, kind in _NOT_TEXT.items():
        if data.startswith(start):
            raise refusal(path, f"the file is {kind}, not text", _RESAVE)
    if data.startswith(b"PAR1") and data.endswith(b"PAR1"):
        raise refusal(path, "the file is Parquet, not text", _CONVERT_PARQUET)
    named = _code_page(path, encoding or "utf-8")
    # A damaged file with a UTF-8 mark must not pass as a code page, nor a 7-bit one such as ISO-2022-JP as UTF-8.
    expected = "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else named
    allowed = [*_WIDE_UNICODE, expected if data.isascii() else "utf_8", expected]
    # Attacks are full of odd characters, so no reading is ruled out for looking messy.
    matches = from_bytes(data, cp_isolation=allowed, threshold=math.inf, steps=1, preemptive_behaviour=False)
    readable = filter(_is_readable, matches)
    best = max(readable, key=lambda match: (match.encoding.startswith("utf"), _ascii_count(match)), default=None)
    text = _decode_or_refuse(path, data, expected) if best is None else str(best)
    return text.lstrip("\ufeff").removesuffix("\x1a")


def _code_page(path: Path, encoding: str) -> str:
    """Return Python's name for an encoding. Unicode needs no naming, so each of its forms gives `utf-8`."""
    name = re.sub(r"^(?:windows|x-windows|ms)?[-_]?(\d{3,4})$", r"cp\1", encoding.strip().lower())
    try:
        b"x".decode(name, "ignore")
    except (LookupError, ValueError):
        raise refusal(path, f"{encoding!r} is not an encoding", "Use a name such as cp874, cp1252 or utf-16") from None
    return "utf-8" if codecs.lookup(name).name.startswith(("utf-8", "utf-16", "utf-32")) else name


def _is_readable(match: "CharsetMatch") -> bool:
    """Almost any bytes decode as UTF-16, but only real UTF-16 gives the ASCII of field names and punctuation."""
    return "\0" not in str(match) and (match.bom or match.encoding not in _WIDE_UNICODE or _ascii_count(match) > 1)


def _ascii_count(match: "CharsetMatch") -> int:
    return len(str(match)[:2048].encode("ascii", "ignore"))


def _decode_or_refuse(path: Path, data: bytes, codec: str) -> str:
    """Say why no reading was found. Only the few code pages that charset_normalizer lacks get text from here."""
    if b"\0" in data:
        raise refusal(path, "the file holds NUL bytes, so it is damaged or not text", _RESAVE)
    try:
        return data.decode(codec)
    except UnicodeError as error:
        start = getattr(error, "start", 0)
    line = data[:start].decode(codec, "replace").count("\n") + 1
    if codec != "utf-8":
        raise refusal(path, f"the file is not valid {codec}", f"{_RESAVE}, or name its real encoding", line)
    raise refusal(
        path,
        f"the file is not UTF-8 (byte 0x{data[start]:02X}), so it was probably saved in a legacy code page",
        "Save it as UTF-8 ('CSV UTF-8' in Excel), or name the code page: "
        "--encoding cp874 for Windows Thai, --encoding cp1252 for Western European",
        line,
    )
