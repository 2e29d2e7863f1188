"""`sets.yaml` gives a version to the case files in its folder and one level below."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from pivot.core.case import Case, hash_cases
from pivot.errors import Problem
from pivot.inputs.documents import load_document

SETS_FILE = "sets.yaml"


class SetVersion(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    version: str
    hash: str | None = None


class SetVersions(BaseModel):
    """Each key of `sets` is a file's path from the folder, without its ending."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    sets: dict[str, SetVersion] = {}


class VersionFinder:
    """Looks versions up, and reads each `sets.yaml` once."""

    def __init__(self, encoding: str | None = None) -> None:
        self._encoding = encoding
        self._read: dict[Path, SetVersions] = {}

    def find(self, path: Path, cases: Sequence[Case]) -> tuple[str | None, Problem | None]:
        """Return a file's version, or a warning instead if its cases no longer have that version's hash."""
        whole = path.absolute()
        for folder in whole.parents[:2]:
            entry = self._versions(folder).sets.get(whole.relative_to(folder).with_suffix("").as_posix())
            if entry is None:
                continue
            if entry.hash is None or entry.hash == (actual := hash_cases(cases)):
                return entry.version, None
            fix = f"Give them a new version in {SETS_FILE}, with hash: {actual}"
            return None, Problem(
                str(path), f"the cases have changed since version {entry.version}", fix, level="warning"
            )
        return None, None

    def _versions(self, folder: Path) -> SetVersions:
        if folder not in self._read:
            self._read[folder] = SetVersions()
            if (folder / SETS_FILE).is_file():
                self._read[folder] = load_document(folder / SETS_FILE, SetVersions, encoding=self._encoding)
        return self._read[folder]
