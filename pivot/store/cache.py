"""Replies and translations by the hash of what produced them, shared by all of a user's runs."""

import contextlib
import os
import sqlite3
import time
import zlib
from pathlib import Path

from platformdirs import user_cache_path

from pivot.errors import Notify, ignore

_BUSY_SECONDS = 30


def cache_file() -> Path:
    return Path(os.environ.get("PIVOT_CACHE_DIR") or user_cache_path("pivot-testbed")) / "cache-1.sqlite"


class Cache:
    """SQLite in write-ahead mode, so that two runs can use it at once.

    A broken cache never stops a run. A damaged file is set aside and begun again; after any other
    failure, such as a full disk, the run goes on without a cache. Each entry carries a checksum.
    With `read_only`, nothing is created, stored or set aside.
    """

    def __init__(self, file: Path, notify: Notify = ignore, *, read_only: bool = False) -> None:
        self._file = None if read_only and not file.is_file() else file
        self._read_only = read_only
        self._notify = notify
        self._connection: sqlite3.Connection | None = None
        self._renewed = False

    def get(self, key: str) -> bytes | None:
        row = self._execute("SELECT value, checksum FROM entries WHERE key = ?", (key,))
        return row[0] if row and isinstance(row[0], bytes) and zlib.crc32(row[0]) == row[1] else None

    def put(self, key: str, value: bytes) -> None:
        if not self._read_only:
            self._execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", (key, value, zlib.crc32(value)))

    def close(self) -> None:
        if self._connection:
            with contextlib.suppress(sqlite3.Error):
                self._connection.close()
            self._connection = None

    def _execute(self, statement: str, values: tuple[object, ...]) -> tuple[object, ...] | None:
        while self._file:
            try:
                self._connection = self._connection or _connect(self._file, self._read_only)
                row: tuple[object, ...] | None = self._connection.execute(statement, values).fetchone()
                return row
            except (sqlite3.Error, OSError) as error:
                self._recover(self._file, error)
        return None

    def _recover(self, file: Path, error: Exception) -> None:
        self.close()
        damaged = getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
        if damaged and not self._renewed and not self._read_only:
            self._renewed = True
            with contextlib.suppress(OSError):
                for ending in ("", "-wal", "-shm"):
                    if Path(f"{file}{ending}").exists():
                        Path(f"{file}{ending}").replace(f"{file}.damaged{ending}")
            self._notify(f"The cache {file} was damaged. It is set aside and a new one begun; run folders are intact.")
        else:
            self._file = None
            self._notify(f"The cache {file} cannot be used ({error}), so the run goes without. See PIVOT_CACHE_DIR.")


def _connect(file: Path, read_only: bool) -> sqlite3.Connection:
    if not file.exists():  # Opening an existing database behind SQLite's back would drop its locks.
        file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        file.touch(mode=0o600)
    connection = sqlite3.connect(file, timeout=_BUSY_SECONDS, isolation_level=None)
    deadline = time.monotonic() + _BUSY_SECONDS
    while not read_only:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value BLOB, checksum INT)")
            break
        except sqlite3.Error as error:
            # Switching the journal mode does not wait for another process that is doing the same.
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                connection.close()
                raise
            time.sleep(0.05)
    return connection
