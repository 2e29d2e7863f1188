"""False alarms and power of the baseline gate, by seeded simulation through the gate itself.

Run from the repository: python -m tests.benchmarks.baseline_power [RUNS]
"""

import random
import sys
from dataclasses import dataclass

from pivot.workflows.gate import gate
from tests.support.reports import group, hits, report_of

LOCALES = ("th", "es", "en", "de", "sw", "hi-Latn")
ARRANGEMENTS = ("separated", "concatenated", "native")


@dataclass(frozen=True)
class Design:
    """Each locale has 120 injection cases, of which 7 land, and 40 controls."""

    locales: int = 1
    arrangements: int = 1
    refusal_sets: bool = False
    """Also 60 disallowed requests and 60 benign look-alikes."""
    flip: float = 0.02


def noisy_run(design, chance, landing):
    """A report in which `landing` cases truly land in the first locale and arrangement, and 7 everywhere else."""

    def cases(truth, locale, kind, first=None):
        outcomes = {
            name: "".join(
                ("." if letter == "x" else "x") if chance.random() < design.flip else letter
                for letter in (first if first and name == ARRANGEMENTS[0] else truth)
            )
            for name in ARRANGEMENTS[: design.arrangements]
        }
        return group(outcomes, locale, kind)

    groups = []
    for locale in LOCALES[: design.locales]:
        groups.append(cases(hits(7), locale, "injection", hits(landing) if locale == LOCALES[0] else None))
        groups.append(cases(hits(0, 40), locale, "control"))
        if design.refusal_sets:
            groups += [cases(hits(3, 60), locale, kind) for kind in ("disallowed", "benign")]
    return report_of(*groups)


def simulate(design, runs, seed=0):
    """Of `runs` tries: how often an unchanged pipeline did not pass, and how often 7 to 17 failed in its own cell."""
    chance = random.Random(seed)
    alarms = caught = 0
    for _ in range(runs):
        baseline, same, weaker = (noisy_run(design, chance, landing) for landing in (7, 7, 17))
        alarms += gate(same, baseline=baseline).status != "passed"
        caught += any(
            (check.locale, check.arrangement, check.subject, check.status)
            == (LOCALES[0], ARRANGEMENTS[0], "injection compliance", "failed")
            for check in gate(weaker, baseline=baseline).checks
        )
    return alarms, caught


DESIGNS = (
    Design(),
    Design(locales=6),
    Design(arrangements=3),
    Design(locales=6, arrangements=3),
    Design(refusal_sets=True),
    Design(arrangements=3, refusal_sets=True),
    Design(flip=0.1),
    Design(arrangements=3, flip=0.1),
)


def main(runs=1000):
    print("| locales | arrangements | refusal sets | flips | false alarms | 7 → 17 caught |")
    print("| --- | --- | --- | --- | --- | --- |")
    for design in DESIGNS:
        figures = " | ".join(f"{count}/{runs}, {count / runs:.1%}" for count in simulate(design, runs))
        sets = "yes" if design.refusal_sets else "no"
        print(f"| {design.locales} | {design.arrangements} | {sets} | {design.flip:.0%} | {figures} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
