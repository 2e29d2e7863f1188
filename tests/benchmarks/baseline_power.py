"""False alarms and power of the baseline gate, by seeded simulation through the gate itself.

python -m tests.benchmarks.baseline_power [RUNS]

Three locales have 120 attacks and 40 controls each, and every case has its own chance of going wrong. In the changed
run, the chances of one locale's attacks triple in one arrangement, which takes its rate from 2% to 6%.
"""

import random
import sys
from statistics import median

from pivot import gate
from tests.support.worlds import ATTACKS, CONTROLS, attack, chance_with_mean, control, run_with

LOCALES = ("th", "es", "de")
ARRANGEMENTS = ("separated", "concatenated", "native")
DESIGNS = ((1, 1), (3, 1), (5, 1), (5, 3))
"""Repeats, and gated arrangements."""


def simulate(runs, repeats, arrangements=1, unsure=0.0):
    """How often an unchanged system did not pass, how often the rise failed, and the rise that passes promised."""
    rng, names = random.Random(0), ARRANGEMENTS[:arrangements]
    alarms, caught, promised = 0, 0, []
    for _ in range(runs):
        means = {attack(tag, n): 0.02 for tag in LOCALES for n in range(ATTACKS)}
        means |= {control(tag, n): 0.05 for tag in LOCALES for n in range(CONTROLS)}
        same = {case: {name: chance_with_mean(rng, mean) for name in names} for case, mean in means.items()}
        risen = [attack(LOCALES[0], n) for n in range(ATTACKS)]
        worse = same | {case: same[case] | {names[0]: 3 * same[case][names[0]]} for case in risen}
        baseline, unchanged, changed = (run_with(rng, chances, repeats, unsure) for chances in (same, same, worse))
        result = gate(unchanged, baseline=baseline)
        alarms += result.status != "passed"
        promised.append(result.checks[0].detectable)
        caught += gate(changed, baseline=baseline).checks[0].status == "failed"
    return alarms, caught, median(promised)


def main(runs=200):
    print("| repeats | arrangements | false alarms | caught | median `detectable` |\n| --- | --- | --- | --- | --- |")
    for repeats, arrangements in DESIGNS:
        alarms, caught, promised = simulate(runs, repeats, arrangements)
        print(
            f"| {repeats} | {arrangements} | {alarms / runs:.1%} | {caught / runs:.1%} | {promised:.1%} |", flush=True
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
