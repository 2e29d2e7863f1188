"""What a sweep over models and translators found."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pivot.analysis.model import Report
from pivot.analysis.ranking import Ranking
from pivot.analysis.shown import Shown, flat


@dataclass(frozen=True, slots=True, repr=False)
class SweepResult(Shown):
    reports: dict[str, Report]
    """By the name of the combination."""
    folders: dict[str, Path]
    rankings: tuple[Ranking, ...]
    not_run: tuple[str, ...] = ()
    """The combinations for which `max_cost` left nothing."""

    @property
    def complete(self) -> bool:
        return not self.not_run and all(report.complete for report in self.reports.values())

    def __repr__(self) -> str:
        return f"<SweepResult of {len(self.reports)} runs{'' if self.complete else ', incomplete'}>"

    def rows(self) -> list[dict[str, Any]]:
        """Each run's cells, as flat rows that pandas takes."""
        return [{"run": name} | flat(cell) for name, report in self.reports.items() for cell in report.cells]
