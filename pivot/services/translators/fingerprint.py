"""A hash of the files that an engine translates with, so that a swap is seen whatever its version number says."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from pivot.core.digest import digest
from pivot.errors import SetupError


def fingerprint(files: Iterable[Path]) -> str:
    """Depends on the files' names and bytes, and not on the folder that they lie in."""
    hashes = []
    for path in files:
        try:
            with path.open("rb") as file:
                hashes.append((path.name, hashlib.file_digest(file, "sha256").hexdigest()))
        except OSError as error:
            raise SetupError(
                f"Cannot read the translator's file {path} ({error.strerror}). Install its language data again."
            ) from error
    return digest(sorted(hashes))
