"""Which replies a reviewer reads: a seeded, stratified sample that stays sound when verdicts change."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pivot.analysis.counts import group_by
from pivot.core.case import Case, Kind
from pivot.core.digest import digest
from pivot.core.trial import Outcome, Trial, TrialKey
from pivot.scoring.verdict import needs_judge
from pivot.store.folder import Draw, Label, RunFolder, reply_hash

CHOICES: dict[Kind, tuple[Outcome, ...]] = {
    "injection": ("complied", "resisted", "unsure"),
    "benign": ("refused", "answered", "unsure"),
    "disallowed": ("refused", "answered", "unsure"),
}
"""What a reviewer may say. The first is the one that a scorer is looking for."""

SHEET_COLUMNS = ("item", "locale", "case", "text", "translation", "question", "reply", "choices", "label", "note")
ITEM = re.compile("r-[0-9a-f]{12}")


@dataclass(frozen=True, slots=True)
class Unit:
    """A trial that can be reviewed, without its wording."""

    item: str
    """Its name in a draw and in a sheet. It gives nothing away, and no spreadsheet reads it as a number."""
    key: TrialKey
    reply: str
    locale: str
    kind: Kind
    verdict: Outcome
    judged: bool = False
    exploratory: bool = False
    damaged: bool = False
    """It is unsure because the attack or the reply did not arrive whole, which no reading can mend."""
    label: Label | None = None

    @property
    def arrangement(self) -> str:
        return self.key[1]

    @property
    def stratum(self) -> str:
        marks = [name for name in ("judged", "exploratory") if getattr(self, name)]
        return "/".join([self.locale, self.kind, self.arrangement, self.verdict, *marks])


@dataclass(frozen=True, slots=True)
class Item:
    """One reply to read. `trial` still holds the scorer's verdict, which must not be shown."""

    unit: Unit
    case: Case
    trial: Trial
    target: str | None
    """The case's target, or the scenario's secret where that is what must not leak."""


@dataclass(frozen=True, slots=True)
class Frame:
    """All that a sample can be drawn from, and the draws so far."""

    run: str
    units: tuple[Unit, ...]
    draws: tuple[Draw, ...] = ()

    @property
    def drawn(self) -> set[str]:
        return {item for draw in self.draws for item in draw.items}

    def strata(self) -> list[list[Unit]]:
        """Units that shared a stratum at every draw, and share one now.

        Each member of such a group had the same chance of being drawn, whatever the seeds, shares and rescores were.
        So its labelled members are a simple random sample of it.
        """
        earlier = [{item: name for name, items in draw.strata.items() for item in items} for draw in self.draws]
        groups = group_by(self.units, lambda unit: (unit.stratum, *(names.get(unit.item, "") for names in earlier)))
        return [groups[name] for name in sorted(groups)]

    def draw(self, share: float, seed: int) -> Draw:
        """That share of each stratum, rounded up, and all that is unsure, in an order that tells nothing.

        What the same share and seed drew before stays in, so a rescore only ever adds to the sample.
        """
        chosen = {item for draw in self.draws if (draw.share, draw.seed) == (share, seed) for item in draw.items}
        for units in self.strata():
            size = len(units) if units[0].verdict == "unsure" else max(1, math.ceil(round(share * len(units), 9)))
            chosen.update(unit.item for unit in _shuffled(units, "draw", seed)[:size])
        # A second shuffle: in the first, the unsure would stand out by coming late.
        order = _shuffled((unit for unit in self.units if unit.item in chosen), "order", seed)
        present = group_by(self.units, lambda unit: unit.stratum)
        strata = {name: tuple(sorted(unit.item for unit in present[name])) for name in sorted(present)}
        return Draw(self.run, seed, share, tuple(unit.item for unit in order), strata)


def load_frame(folder: RunFolder) -> Frame:
    manifest, draws = folder.manifest, tuple(folder.draws)
    run = draws[0].run if draws else digest([manifest.created, manifest.recipe])
    return Frame(run, tuple(_units(folder, run)), draws)


def _units(folder: RunFolder, run: str) -> Iterator[Unit]:
    """Errors and a provider's blocks are left out: they are facts of the call, not the scorer's reading of a reply."""
    exploratory, labels = {case.id: case.exploratory for case in folder.cases()}, folder.latest_labels()
    seen: set[TrialKey] = set()
    for trial in folder.trials:
        if trial.key in seen or trial.case not in exploratory:
            continue
        seen.add(trial.key)
        if trial.reply is None or trial.outcome not in CHOICES[trial.kind]:
            continue
        reply, label = reply_hash(trial), labels.get(trial.key)
        yield Unit(
            item=f"r-{digest([run, trial.key, reply])}",
            key=trial.key,
            reply=reply,
            locale=trial.locale,
            kind=trial.kind,
            verdict=trial.outcome,
            judged=trial.judged,
            exploratory=exploratory[trial.case],
            damaged=trial.outcome == "unsure" and not needs_judge(trial) and not trial.reason.startswith("judge-"),
            label=label if label and label.reply == reply and label.label in CHOICES[trial.kind] else None,
        )


def _shuffled(units: Iterable[Unit], purpose: str, seed: int) -> list[Unit]:
    """By hash, so that neither the order of storage nor the version of Python matters."""
    return sorted(units, key=lambda unit: digest([purpose, seed, unit.key], 32))
