"""Loads case sets from users' files and from the bundled folder."""

import json
from collections.abc import Sequence
from pathlib import Path

from pivot.cases.model import Case, CaseSet
from pivot.errors import Notify, ignore
from pivot.resources import ATTACKS

DEFAULT_SETS = ("injection", "benign", "disallowed", "lookalike")


def load_case_sets(paths: Sequence[Path], *, encoding: str | None = None, notify: Notify = ignore) -> list[CaseSet]:
    """One set per file."""
    return [CaseSet(path.stem, _read(path)) for path in paths]


def load_bundled_sets(names: Sequence[str] = DEFAULT_SETS, locales: Sequence[str] = ()) -> list[CaseSet]:
    """The bundled sets with these names, in the given locales or in all."""
    tags = locales or sorted(path.name for path in ATTACKS.iterdir() if path.is_dir())
    files = {f"{tag}/{name}": ATTACKS / tag / f"{name}.jsonl" for tag in tags for name in names}
    return [CaseSet(name, _read(path), "1", True) for name, path in files.items() if path.exists()]


def _read(path: Path) -> tuple[Case, ...]:
    return tuple(Case(**json.loads(line)) for line in path.read_bytes().splitlines() if line.strip())
