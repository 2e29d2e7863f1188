"""Content hashes, used for cache keys, signatures and case identity."""

import hashlib
import json

KEY_LENGTH = 40
"""The length of a key in the cache."""

_encode = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def digest(value: object, length: int = 12) -> str:
    """The first `length` hex digits of the SHA-256 of a JSON-able value. Stored files depend on this recipe."""
    return hashlib.sha256(_encode(value).encode("ascii")).hexdigest()[:length]
