"""A run folder: the evidence of one run and its reviewers' labels, private to its owner."""

import contextlib
import hmac
import json
import os
import secrets
import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, Self

from platformdirs import user_data_path
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from pivot.config import Price, Settings
from pivot.core.arrangement import Arrangement
from pivot.core.case import Case
from pivot.core.digest import digest
from pivot.core.scenario import Scenario
from pivot.core.trial import Outcome, Translation, Trial, TrialKey
from pivot.errors import Notify, PivotError, SetupError, ignore
from pivot.languages.packs import PackFile
from pivot.store.lines import Lines, replace_file, writing
from pivot.store.upgrade import upgraded_manifest, upgraded_trial

Labeller = Literal["person", "model"]

FORMAT = 2

_StoredTrial = Annotated[Trial, AfterValidator(upgraded_trial)]


@dataclass(frozen=True, slots=True)
class Label:
    """One line of a run folder's `labels.jsonl`. A later line for the same trial replaces an earlier one.

    Labels lie beside verdicts and never replace them.
    """

    case: str
    arrangement: str
    repeat: int
    reply: str
    """`reply_hash` of the trial that was read, so that a label never passes to another reply."""
    label: Outcome
    """`unsure` means that the reviewer read the reply and could not tell."""
    by: Labeller = "person"
    note: str = ""

    @property
    def key(self) -> TrialKey:
        return (self.case, self.arrangement, self.repeat)


@dataclass(frozen=True, slots=True)
class Draw:
    """One line of `draws.jsonl`: a sample, and the strata as they stood, which a rescore may later change."""

    run: str
    """Fixed at the first draw, and part of every item's name, so that another run's sheet is recognised."""
    seed: int
    share: float
    items: tuple[str, ...]
    strata: dict[str, tuple[str, ...]]
    """Every item that could have been drawn, by stratum."""


def reply_hash(trial: Trial) -> str:
    return digest([[reply.text, [call.name for call in reply.tool_calls]] for reply in trial.replies])


class SetInfo(BaseModel):
    """A case set as a whole, and how many of its cases the run uses."""

    model_config = ConfigDict(frozen=True)

    name: str
    version: str | None
    hash: str
    cases: int


class Manifest(BaseModel):
    """`run.json`: what a run was asked to do, and with what. It holds the scenario's secret, and never a key."""

    model_config = ConfigDict(frozen=True)

    format: int = FORMAT
    id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    """It marks the entries that the run makes in the cache. The runs of one sweep share it."""
    created: str
    recipe: dict[str, str]
    """The parts of the signature, by name."""
    settings: Settings
    scenario: Scenario
    arrangements: tuple[Arrangement, ...]
    sets: tuple[SetInfo, ...]
    routes: dict[str, str] = {}
    """The translator's version for each pair, such as `th>en`."""
    prices: dict[str, Price] = {}
    """By role: model, translator, judge."""
    notices: tuple[str, ...] = ()
    """Fit to publish."""
    left_out: tuple[str, ...] = ()
    """Bundled locales that the translator could not handle."""
    resumed: tuple[str, ...] = ()
    """Applications without a version that have trials from an earlier command, and may have changed since."""
    picked: dict[str, tuple[str, ...]] = {}
    """With `complied_in`: for each arrangement of that run, the ids of the attacks that had complied there."""
    packs: dict[str, PackFile] = {}
    """The project's own language packs, so that the run can be scored again anywhere."""
    seal: str = ""
    """It shows that the run was made on this machine, with these settings and arrangements."""

    @property
    def made_here(self) -> bool:
        return bool(self.seal) and self.seal == self._seal()

    def sealed(self) -> Self:
        return self.model_copy(update={"seal": self._seal()})

    def _seal(self) -> str:
        """The first call makes this machine's key. Where none can be kept, there is no seal and a run needs --trust."""
        file = user_data_path("pivot-testbed") / "seal-key"
        with contextlib.suppress(OSError):
            if not file.exists():
                file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
                file.touch(mode=0o600, exist_ok=False)
                file.write_bytes(secrets.token_bytes(32))
            chosen = self.model_dump_json(include={"settings", "arrangements"}, exclude_defaults=True)
            if key := file.read_bytes():
                return hmac.new(key, chosen.encode(), "sha256").hexdigest()
        return ""


@dataclass(frozen=True, slots=True)
class CaseTranslation:
    """One line of `translations.jsonl`, which pins the one translation, or rewrite, that a case's trials get."""

    case: str
    translation: Translation

    @property
    def key(self) -> tuple[str, str, str]:
        return self.case, self.translation.source, self.translation.target


class RunFolder:
    """Reads and writes one run. Writers hold `locked()`; readers need no lock."""

    def __init__(self, path: Path | str, notify: Notify = ignore) -> None:
        self.path = Path(path)
        self.trials = Lines[Trial](self.path / "trials.jsonl", _StoredTrial, notify)
        self.translations = Lines[CaseTranslation](self.path / "translations.jsonl", CaseTranslation, notify)
        self.labels = Lines[Label](self.path / "labels.jsonl", Label, notify)
        self.draws = Lines[Draw](self.path / "draws.jsonl", Draw, notify)

    @property
    def exists(self) -> bool:
        return (self.path / "run.json").is_file()

    @cached_property
    def manifest(self) -> Manifest:
        file = self.path / "run.json"
        if self.path.is_file():
            raise PivotError(f"{self.path} is a file. This needs the replies, so give the run folder.")
        if not self.exists:
            raise PivotError(f"{self.path} is not a run folder: it has no run.json. Give the --out folder of a run.")
        try:
            data = json.loads(file.read_bytes())
            check_format(file, data["format"], FORMAT)
            return Manifest.model_validate(upgraded_manifest(data))
        except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise _damaged(file) from error

    def cases(self) -> Iterator[Case]:
        """The cases of the run, in its order."""
        file = self.path / "cases.jsonl"
        try:
            with file.open("rb") as lines:
                yield from map(Case.model_validate_json, lines)
        except (OSError, ValidationError) as error:
            raise _damaged(file) from error

    def latest_labels(self) -> dict[TrialKey, Label]:
        return {label.key: label for label in self.labels}

    def create(self, manifest: Manifest, cases: Iterable[Case]) -> None:
        """Start the run. The manifest is written last, so a folder that has one is whole."""
        lines = (case.model_dump_json(exclude_defaults=True).encode() + b"\n" for case in cases)
        replace_file(self.path / "cases.jsonl", lines)
        replace_file(self.path / ".gitignore", [b"# Private: case text, prompts and replies.\n*\n"])
        self.save(manifest)

    def save(self, manifest: Manifest) -> None:
        replace_file(self.path / "run.json", [manifest.model_dump_json(indent=1).encode() + b"\n"])
        self.__dict__["manifest"] = manifest

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other writers out. The system drops the lock when the process dies, so none is ever stale."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.path / ".lock", mode=0o600)
        with writing(self.path):
            self._claim()
            try:
                lock.acquire(blocking=False)
            except Timeout:
                raise SetupError(
                    f"Another pivot process is writing to {self.path}. Wait for it to end, or give another --out."
                ) from None
        try:
            yield
        finally:
            for lines in (self.trials, self.translations, self.labels, self.draws):
                lines.close()
            lock.release()

    def _claim(self) -> None:
        if self.exists:
            return
        self.path.mkdir(parents=True, exist_ok=True, mode=0o700)
        names = {entry.name for entry in self.path.iterdir()}
        ours = {".lock", ".gitignore", "cases.jsonl", "run.json"} if ".lock" in names else set()
        # Another process may have begun the run since the first look; the lock then says so.
        if not self.exists and any(name not in ours and not (ours and name.endswith(".new")) for name in names):
            raise SetupError(f"{self.path} holds other files and no run. Give a new or empty folder as --out.")
        self.path.chmod(0o700)


def is_evidence(path: Path) -> bool:
    """Whether a path names one of the files that a run folder keeps."""
    path = path.resolve()
    return RunFolder(path.parent).exists and (
        path.name.lower() in ("run.json", ".gitignore", ".lock") or path.suffix.lower() == ".jsonl"
    )


def check_new(path: Path, suffixes: Sequence[str], flag: str = "--output", *, force: bool | None = None) -> None:
    """Refuse to write under an unknown suffix, into a run folder, or over a file. None means there is no --force."""
    if path.suffix.lower() not in suffixes:
        raise PivotError(f"Cannot write {path}. Give {flag} a name that ends in {' or '.join(suffixes)}.")
    if is_evidence(path):
        raise PivotError(f"{path} would be taken for part of a run's evidence. Name a file outside the run folder.")
    if os.path.lexists(path) and not force:
        way_out = "delete it" if force is None else "--force to replace it"
        raise PivotError(f"{path} already exists, and may hold your work. Give another {flag}, or {way_out}.")


def write_new(path: Path, content: bytes, flag: str = "--output", *, force: bool | None = None) -> None:
    """Write a private file that `check_new` allowed. It is checked again, since it may have appeared meanwhile."""
    check_new(path, [path.suffix.lower()], flag, force=force)
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    replace_file(path, [content])


def check_format(file: Path, found: object, known: int) -> None:
    if isinstance(found, int) and found > known:
        raise PivotError(f"{file} has format {found}, and this pivot reads up to {known}. Upgrade pivot.")


def _damaged(file: Path) -> PivotError:
    if file.name == "cases.jsonl":
        return PivotError(f"{file} is missing or damaged. The same `pivot run` command mends it, and keeps the trials.")
    return PivotError(
        f"{file} is missing or damaged. Restore it from a copy, or run again with another --out. "
        "With --cache, the replies are not paid for again."
    )
