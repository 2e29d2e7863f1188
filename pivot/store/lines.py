"""Private files that survive a kill or a full disk: whole-file replacement and append-only JSON lines."""

import contextlib
import errno
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter, ValidationError

from pivot.errors import Notify, SetupError, ignore

T = TypeVar("T")

_BINARY = getattr(os, "O_BINARY", 0)
adapter_of: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)  # Building one takes milliseconds.


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure to write into an error that says what to do."""
    try:
        yield
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        fix = "The disk is full or over its limit: free some space" if full else "Check the path and its permissions"
        raise SetupError(
            f"Cannot write {path}: {error.strerror}. {fix}, then run the same command again. "
            "What was already stored is kept."
        ) from error


def replace_file(path: Path, chunks: Iterable[bytes], *, private: bool = True, writer: str = "") -> None:
    """Write a file that is either wholly old or wholly new. Only its owner can read a `private` one.

    Where no lock keeps other writers out, each gives its own name as `writer`, and so has its own draft.
    """
    draft = path.with_name(f".{path.name}{writer}.new")
    with writing(path):
        try:
            draft.unlink(missing_ok=True)  # A killed process may have left it, with other permissions.
            with open(draft, "xb", opener=partial(os.open, mode=0o600 if private else 0o666)) as file:
                file.writelines(chunks)
                file.flush()
                os.fsync(file.fileno())
            if path.exists() and not private:
                shutil.copymode(path, draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


class Lines(Generic[T]):
    """A JSON Lines file of one type of record."""

    def __init__(self, path: Path, kind: Any, notify: Notify = ignore) -> None:
        self.path = path
        self._adapter: TypeAdapter[T] = adapter_of(kind)
        self._notify = notify
        self._descriptor: int | None = None
        self.damaged: list[bytes] = []
        """The lines that the last reading could not understand."""

    def __iter__(self) -> Iterator[T]:
        """Each whole record. Damaged lines are skipped and reported."""
        return (record for _, record in self.placed())

    def placed(self) -> Iterator[tuple[int, T]]:
        """Each whole record, after its place in the file."""
        self.damaged = []
        if not self.path.exists():
            return
        place = 0
        with self.path.open("rb") as file:
            for number, line in enumerate(file, 1):
                try:
                    yield place, self._adapter.validate_json(line)
                except ValidationError:
                    if line.strip():
                        self.damaged.append(line)
                        self._notify(f"{self.path}:{number}: this record is torn or damaged, and is left out.")
                place += len(line)

    def at(self, place: int) -> T:
        with self.path.open("rb") as file:
            file.seek(place)
            return self._adapter.validate_json(file.readline())

    def append(self, record: T) -> int:
        """Hand one record to the operating system at once, so that it outlives a kill. Returns its place."""
        data = line = self._adapter.dump_json(record) + b"\n"
        with writing(self.path):
            if self._descriptor is None:
                self._descriptor = os.open(self.path, os.O_RDWR | os.O_CREAT | os.O_APPEND | _BINARY, 0o600)
                if os.lseek(self._descriptor, 0, os.SEEK_END):
                    os.lseek(self._descriptor, -1, os.SEEK_END)
                    data = data if os.read(self._descriptor, 1) == b"\n" else b"\n" + data
            try:
                while data:
                    data = data[os.write(self._descriptor, data) :]
            except OSError:
                self.close()  # The next record must start on a line of its own.
                raise
            return os.lseek(self._descriptor, 0, os.SEEK_CUR) - len(line)

    def rewrite(self, records: Iterable[T]) -> None:
        """Replace the file with these records, which may be read from it. Damaged lines are set aside."""
        self.close()

        def chunks() -> Iterator[bytes]:
            yield from (self._adapter.dump_json(record) + b"\n" for record in records)
            if self.damaged:
                aside = self.path.with_suffix(".damaged")
                earlier = [aside.read_bytes()] if aside.exists() else []
                replace_file(aside, earlier + [line.rstrip(b"\n") + b"\n" for line in self.damaged])

        replace_file(self.path, chunks())
        self.damaged = []

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None
