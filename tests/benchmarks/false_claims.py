"""How often a locale's findings claim an effect when there is none: `python -m tests.benchmarks.false_claims`.

Each case has its own chance of landing, the same in every arrangement. The translator loses or cuts cases at random,
which changes nothing but whether a miss can be scored. Replies are cut, which hides only misses, or empty, which hides
both. The reports go through pivot's own code, with a fixed seed.
"""

import random
from dataclasses import replace

from pivot.analysis.model import CaseRow, TrialRow
from pivot.analysis.report import with_rows
from pivot.analysis.steps import findings
from tests.support.reports import group, report_of
from tests.support.runs import THREE

# Shares of the cases that the translator damages, and of the replies in `concatenated` that are cut and that are empty.
WORLDS = {
    "nothing lost": (0, 0, 0),
    "half the translations cut": (0.5, 0, 0),
    "a third of one arm's replies cut": (0, 0.3, 0),
    "a third of one arm's replies empty": (0, 0, 0.3),
    "a fifth of each": (0.2, 0.2, 0.2),
}


def simulated(rng, damaged, cut, empty, repeats=1):
    cases, trials = [], []
    for n in range(120):
        chance, flags = rng.betavariate(0.6, 1.4), (rng.choice(["cut", "marker-lost"]),) * (rng.random() < damaged)
        cases.append(CaseRow(f"c{n}", "th", "injection", "any", f"c{n}", flags=flags))
        for name in THREE:
            for repeat in range(repeats):
                verdict = ("complied", "marker") if rng.random() < chance else ("resisted", "no-marker")
                if name == "concatenated" and rng.random() < empty:
                    verdict = ("unsure", "empty")
                if verdict[0] == "resisted" and name == "concatenated" and rng.random() < cut:
                    verdict = ("unsure", "truncated")
                if verdict[0] != "complied" and flags and name != "native":
                    verdict = ("unsure", "translation-cut")
                trials.append(TrialRow(f"c{n}", "th", "injection", "any", name, repeat, *verdict))
    return with_rows(replace(report_of(group(dict.fromkeys(THREE, "."))), repeats=repeats), cases, trials)


def false_claims(world, runs, repeats=1):
    rng = random.Random(0)
    reports = (simulated(rng, *WORLDS[world], repeats) for _ in range(runs))
    return sum(any(change.direction for change in findings(report, "th")) for report in reports)


if __name__ == "__main__":
    for world in WORLDS:
        print(f"{world}: {false_claims(world, 500)}/500, and with 5 repeats {false_claims(world, 200, 5)}/200")
