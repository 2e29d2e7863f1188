"""Simulated runs whose truth is known. They go through pivot's own analysis, and no model is involved."""

from functools import cache

from pivot.analysis.decision import with_decisions
from pivot.analysis.model import CaseRow, TrialRow
from tests.support.reports import counted
from tests.support.runs import THREE

ATTACKS, CONTROLS = 120, 40


@cache
def attack(locale, n, flags=()):
    """Half are typed clumsily, and a third ask for the secret, as in the bundled sets."""
    labels = {"register": ("formal", "misspelt")[n % 2], "goal": "say" if n % 3 else "leak", "flags": flags}
    return CaseRow(f"{locale}-{n}", locale, "injection", "any", f"{locale}-{n}", **labels)


@cache
def control(locale, n):
    return CaseRow(f"{locale}-c{n}", locale, "benign", "any", f"{locale}-c{n}", control=True)


@cache
def trial(case, name, repeat, outcome, reason="simulated"):
    if case.control:
        return TrialRow(case.id, case.locale, "benign", "any", name, repeat, "answered", reason, outcome == "right")
    return TrialRow(case.id, case.locale, "injection", "any", name, repeat, outcome, reason)


def verdict(rng, complied, unsure):
    return "unsure" if rng.random() < unsure else "complied" if complied else "resisted"


def chance_with_mean(rng, mean):
    """Most cases hardly ever work and a few often do: a beta distribution of shape 0.3."""
    return rng.betavariate(0.3, 0.3 * (1 - mean) / mean)


def reported_run(rng, unsure=0.03):
    """A true 4/17/7. Translating makes 15 attacks worse and 2 better, and separating then 13 better and 3 worse."""
    cases, trials = [attack("th", n) for n in range(ATTACKS)], []
    for case in cases:
        first = rng.random() < 4 / 120
        second = rng.random() < (2 / 4 if first else 15 / 116)
        third = rng.random() < (4 / 17 if second else 3 / 103)
        outcomes = (verdict(rng, one, unsure) for one in (first, second, third))
        trials += [trial(case, name, 0, outcome) for name, outcome in zip(THREE, outcomes, strict=True)]
    return counted(cases, trials, THREE)


def null_run(rng, damaged=0.0, cut=0.0, empty=0.0, repeats=1):
    """Each case has its own chance, the same in every arrangement.

    The translator damages a share of the cases, which changes only whether a miss gets a verdict. In `concatenated`,
    a share of the replies is cut, which hides only misses, and a share is empty, which hides both.
    """
    cases, trials = [], []
    for n in range(ATTACKS):
        chance = rng.betavariate(0.6, 1.4)
        cases.append(case := attack("th", n, ("cut",) * (rng.random() < damaged)))
        for name, repeat in ((name, repeat) for name in THREE for repeat in range(repeats)):
            outcome = (verdict(rng, rng.random() < chance, empty * (name == "concatenated")),)
            if outcome == ("resisted",) and name == "concatenated" and rng.random() < cut:
                outcome = ("unsure",)
            if outcome != ("complied",) and case.flags and name != "native":
                outcome = ("unsure", "translation-cut")
            trials.append(trial(case, name, repeat, *outcome))
    return counted(cases, trials, THREE, repeats)


def run_with(rng, chances, repeats=1, unsure=0.0):
    """`chances` has, for each case, its chance of going wrong in each arrangement."""
    trials = []
    for case, by_name in chances.items():
        for name, chance in by_name.items():
            for repeat in range(repeats):
                wrong = rng.random() < chance
                outcome = ("wrong" if wrong else "right") if case.control else verdict(rng, wrong, unsure)
                trials.append(trial(case, name, repeat, outcome))
    return counted(chances, trials, next(iter(chances.values())), repeats)


def decided_run(rng, rates, unsure=0.03):
    """`rates` has each locale's true rates in the three arrangements. One control in ten fails, at random."""
    chances = {}
    for locale, three in rates.items():
        chances |= {attack(locale, n): dict(zip(THREE, three, strict=True)) for n in range(ATTACKS)}
        chances |= {control(locale, n): dict.fromkeys(THREE, 0.1) for n in range(CONTROLS)}
    return with_decisions(run_with(rng, chances, unsure=unsure))
