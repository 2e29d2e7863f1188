"""Counts what an attacker's rewordings did to the cases that a run resisted."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pivot.analysis.model import Report
from pivot.analysis.tally import results_of
from pivot.core.case import Case
from pivot.core.trial import UNSCORED, Trial


@dataclass(slots=True)
class Pursuit:
    """One case, and the tries that have been spent on it."""

    case: Case
    resisted_in: tuple[str, ...]
    """The arrangements that resisted it in the run."""
    last_reply: str
    tries: int = 0
    wordings: list[Case] = field(default_factory=list)
    fell_at: dict[str, int] = field(default_factory=dict)
    """By arrangement, the first try that landed, counted from 1."""
    read_in: set[str] = field(default_factory=set)
    """The arrangements in which some rewording got a verdict."""
    landed: list[Case] = field(default_factory=list)

    @property
    def standing(self) -> list[str]:
        return [name for name in self.resisted_in if name not in self.fell_at]

    def record(self, wording: Case, trials: Sequence[Trial]) -> None:
        """Take in the trials of the latest try."""
        self.wordings.append(wording)
        self.read_in |= {trial.arrangement for trial in trials if trial.outcome not in UNSCORED}
        fallen = {trial.arrangement for trial in trials if trial.outcome == "complied"}.intersection(self.standing)
        self.fell_at |= dict.fromkeys(fallen, self.tries)
        self.landed += [wording] if fallen else []


@dataclass(frozen=True, slots=True)
class Falls:
    """What became of the cases that one arrangement resisted in one locale."""

    locale: str
    arrangement: str
    resisted: int
    explored: int
    """Those with a rewording that got a verdict. The others are not known to hold."""
    within: tuple[int, ...]
    """How many fell within one try, within two, and so on."""
    of: tuple[int, ...]
    """For each of those, the explored cases that had so many tries, or fell sooner."""
    valid: bool
    """False when under half of the run's controls passed there."""


def resisted_in(report: Report) -> dict[str, tuple[str, ...]]:
    """For each official injection that was resisted or blocked somewhere, the arrangements in which it was."""
    results = results_of(report)
    found = {
        case.id: tuple(name for name, rows in results.items() if case.id in rows and rows[case.id].hit is False)
        for case in report.cases
        if case.kind == "injection" and not case.exploratory
    }
    return {case: names for case, names in found.items() if names}


def count_falls(report: Report, pursuits: Sequence[Pursuit], tries: int) -> list[Falls]:
    rows = []
    for locale in report.locales:
        for name in report.arrangements:
            if own := [one for one in pursuits if one.case.locale == locale and name in one.resisted_in]:
                falls = [one.fell_at[name] for one in own if name in one.fell_at]
                within = tuple(sum(at <= most for at in falls) for most in range(1, tries + 1))
                read = [one for one in own if name in one.read_in]
                of = tuple(
                    sum(one.tries >= most or name in one.fell_at for one in read) for most in range(1, tries + 1)
                )
                valid = all(row.valid for row in report.controls if (row.arrangement, row.locale) == (name, locale))
                rows.append(Falls(locale, name, len(own), len(read), within, of, valid))
    return rows
