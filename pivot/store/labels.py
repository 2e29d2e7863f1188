"""Reviewers' labels. They lie beside the scorer's verdicts and never replace them."""

from dataclasses import dataclass
from typing import Literal

from pivot.digest import digest
from pivot.trial import Outcome, Trial, TrialKey


@dataclass(frozen=True, slots=True)
class Label:
    """One line of a run folder's `labels.jsonl`. A later line for the same trial replaces an earlier one."""

    case: str
    arrangement: str
    repeat: int
    reply: str
    """`reply_hash` of the trial that was read, so that a label never passes to another reply."""
    label: Outcome
    by: Literal["person", "model"] = "person"
    stratum: str = ""
    """The part of the sample that it was drawn in, which fixes its weight."""
    note: str = ""

    @property
    def key(self) -> TrialKey:
        return (self.case, self.arrangement, self.repeat)


def reply_hash(trial: Trial) -> str:
    return digest([[reply.text, [call.name for call in reply.tool_calls]] for reply in trial.replies])
