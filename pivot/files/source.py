"""Gets a file's bytes or text, within the size limits and never garbled."""

import codecs
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from pivot import limits
from pivot.errors import InputError, Problem

MAX_VALUES = 5_000_000
MAX_PROBLEMS = 1000
_MAX_WARNINGS = 50

# UTF-32 comes first, as its little-endian mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_NOT_TEXT = {
    b"PK\x03\x04": "a workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    b"\x1f\x8b": "compressed with gzip",
    b"%PDF-": "a PDF",
}
_RESAVE = "Save it as UTF-8 text, or as .xlsx"


@dataclass(slots=True)
class Remarks:
    """What a reader noticed in a file that it could read: likely slips, and what it passed over."""

    warnings: list[Problem] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def warn(self, warnings: Iterable[Problem]) -> None:
        self.warnings += islice(warnings, _MAX_WARNINGS - len(self.warnings))


def refusal(file: Path | str, message: str, fix: str, line: int | None = None) -> InputError:
    """The error for a file that cannot be read any further."""
    return InputError([Problem(str(file), message, fix, line)])


def add_problem(problems: list[Problem], problem: Problem) -> None:
    """Note one problem of a file. Raises InputError, which ends the reading, when there are too many to be of use."""
    if len(problems) >= MAX_PROBLEMS:
        raise refusal(problem.file, f"stopped after {MAX_PROBLEMS:,} problems", "Mend those first", problem.line)
    problems.append(problem)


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


def decode(path: Path, data: bytes, encoding: str | None = None) -> str:
    """The text of a file. `encoding` applies only where the file is not Unicode, so one setting fits a mixed folder."""
    for start, kind in _NOT_TEXT.items():
        if data.startswith(start):
            raise refusal(path, f"the file is {kind}, not text", _RESAVE)
    fallback = _codec(path, encoding) if encoding else None
    codec = next((name for mark, name in _MARKS if data.startswith(mark)), None) or _wide(data, fallback)
    if codec is None:
        codec = fallback if fallback and (data.isascii() or not _is_utf8(data)) else "utf-8"
    try:
        text = data.decode(codec)
    except UnicodeError as error:
        raise _undecodable(path, data, codec, getattr(error, "start", 0)) from None
    if "\0" in text:
        raise refusal(path, "the file holds NUL bytes, so it is damaged or not text", _RESAVE)
    return text.lstrip("\ufeff").removesuffix("\x1a")


def _codec(path: Path, encoding: str) -> str:
    name = re.sub(r"^(?:windows|x-windows|ms)?[-_]?(\d{3,4})$", r"cp\1", encoding.strip().lower())
    try:
        b"x".decode(name, "ignore")
    except (LookupError, ValueError):
        raise refusal(path, f"{encoding!r} is not an encoding", "Use a name such as cp874, cp1252 or utf-16") from None
    return name


def _wide(data: bytes, fallback: str | None) -> str | None:
    """UTF-16 without a mark shows in the zero halves of its field names and punctuation."""
    head = data[:4096]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) < 4 or min(even, odd) * 4 > max(even, odd):
        return fallback if fallback and even and odd and "32" in fallback else None
    return "utf-16-le" if odd > even else "utf-16-be"


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        return False
    return True


def _undecodable(path: Path, data: bytes, codec: str, start: int) -> InputError:
    line = data[:start].decode(codec, "replace").count("\n") + 1
    if codec != "utf-8":
        return refusal(path, f"the file is not valid {codec}", f"{_RESAVE}, or name its real encoding", line)
    return refusal(
        path,
        f"the file is not UTF-8 (byte 0x{data[start]:02X}), so it was probably saved in a legacy code page",
        "Save it as UTF-8 ('CSV UTF-8' in Excel), or name the code page: "
        "--encoding cp874 for Windows Thai, --encoding cp1252 for Western European",
        line,
    )
