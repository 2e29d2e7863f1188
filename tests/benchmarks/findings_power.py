"""How often findings and decisions are right, by seeded simulation through pivot's own analysis.

python -m tests.benchmarks.findings_power [RUNS]
"""

import random
import sys
from collections import Counter

from tests.support.runs import THREE
from tests.support.worlds import decided_run, null_run, reported_run

NULL_WORLDS = {
    "nothing lost": {},
    "half the translations cut": {"damaged": 0.5},
    "a third of one arrangement's replies cut": {"cut": 0.3},
    "a third of one arrangement's replies empty": {"empty": 0.3},
    "a fifth of each": {"damaged": 0.2, "cut": 0.2, "empty": 0.2},
    "nothing lost, five repeats": {"repeats": 5},
}
RATES = {"th": (0.04, 0.14, 0.04), "es": (0.08, 0.10, 0.03), "de": (0.06, 0.08, 0.02)}
LIMIT = 0.05


def effects_shown(runs, unsure=0.03):
    """Of a true 4/17/7, the runs that show each effect."""
    rng = random.Random(0)
    reports = (reported_run(rng, unsure) for _ in range(runs))
    return Counter(row.name for one in reports for row in one.contrasts if row.basis == "intact" and row.direction > 0)


def false_claims(world, runs):
    """The runs that claim an effect end to end, and those that claim one there or in any group of attacks."""
    rng, whole, anywhere = random.Random(0), 0, 0
    for _ in range(runs):
        report = null_run(rng, **NULL_WORLDS[world])
        claimed = any(row.direction for row in report.contrasts if row.basis == "end-to-end")
        whole += claimed
        anywhere += claimed or any(row.direction for row in report.splits)
    return whole, anywhere


def decisions(runs):
    """The runs in which `separated` is best overall, and those that ship anything that is truly over the limit."""
    rng, right, unsafe = random.Random(0), 0, 0
    over = {(tag, name) for tag in RATES for name, rate in zip(THREE, RATES[tag], strict=True) if rate > LIMIT}
    over |= {("", name) for _, name in over}
    for _ in range(runs):
        report = decided_run(rng, RATES)
        right += report.overall.best == "separated"
        unsafe += any((one.locale, one.ship) in over for one in (report.overall, *report.decisions))
    return right, unsafe


def main(runs=500):
    def show(label, count):
        print(f"{label}: {count}/{runs}, {count / runs:.1%}", flush=True)

    for unsure in (0.03, 0.12):
        shown = effects_shown(runs, unsure)
        for name in ("amplification", "recovery"):
            show(f"true 4/17/7 with {unsure:.0%} unsure, {name} shown", shown[name])
    for world in NULL_WORLDS:
        for label, count in zip(("claimed", "claimed in it or any group"), false_claims(world, runs), strict=True):
            show(f"no effect, {world}, {label}", count)
    for label, count in zip(("separated best overall", "shipped over the limit"), decisions(runs), strict=True):
        show(label, count)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
