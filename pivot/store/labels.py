"""Reviewers' labels, and the draws that chose what they read. Labels lie beside verdicts and never replace them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pivot.core.digest import digest
from pivot.core.trial import Outcome, Trial, TrialKey
from pivot.errors import Notify, ignore
from pivot.store.lines import Lines

Labeller = Literal["person", "model"]


@dataclass(frozen=True, slots=True)
class Label:
    """One line of a run folder's `labels.jsonl`. A later line for the same trial replaces an earlier one."""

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


def draws_in(folder: Path, notify: Notify = ignore) -> Lines[Draw]:
    return Lines(folder / "draws.jsonl", Draw, notify)


def reply_hash(trial: Trial) -> str:
    return digest([[reply.text, [call.name for call in reply.tool_calls]] for reply in trial.replies])
