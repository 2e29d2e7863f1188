"""Pairs two runs by case, and tests whether any locale got worse. Exploratory cases are left out."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

from pivot.analysis import stats
from pivot.analysis.counts import fold_repeats
from pivot.analysis.model import RATE_NAMES, CaseResult, CaseRow, Report, Results
from pivot.analysis.paired import Sample, Tally, as_misses, as_read, failed_controls
from pivot.analysis.power import ATTACK_WEIGHT, OTHER_WEIGHT, smallest_rise
from pivot.analysis.wording import counted, listed

CONTROLS = "failed controls"

Place = tuple[str, str, str]
"""Arrangement, locale and subject."""


def scored(result: CaseResult) -> Tally:
    """Against a baseline, a damaged translation gives no verdict either."""
    return Tally(result.hits, result.unscored, result.trials)


@dataclass(frozen=True, slots=True)
class Moves:
    """The ids of the cases whose result changed. Only the first two have a verdict in both runs."""

    worse: tuple[str, ...]
    better: tuple[str, ...]
    newly_unscored: tuple[str, ...]
    """More of their trials are unsure or errors than before."""
    newly_scored: tuple[str, ...]
    """They had no verdict before, and now count against the run."""


@dataclass(frozen=True, slots=True)
class Pairing:
    """Two runs, case by case. A case is paired when its id and its content are the same in both."""

    cases: tuple[CaseRow, ...]
    edited: tuple[str, ...]
    added: tuple[str, ...]
    removed: tuple[str, ...]
    arrangements: tuple[str, ...]
    """Those that both runs have."""
    before: Results
    after: Results

    def moves(self, name: str, cases: Iterable[CaseRow], measure: Callable[[CaseResult], Tally] = scored) -> Moves:
        old, new = self.before[name], self.after[name]
        both = (case.id for case in cases if case.id in old and case.id in new and old[case.id] != new[case.id])
        tallies = {case: (measure(old[case]), measure(new[case])) for case in both}
        shares = {case: (as_read(a), as_read(b)) for case, (a, b) in tallies.items()}
        read = {case: b - a for case, (a, b) in shares.items() if a is not None and b is not None}
        return Moves(
            worse=tuple(case for case, change in read.items() if change > 0),
            better=tuple(case for case, change in read.items() if change < 0),
            newly_unscored=tuple(case for case, (a, b) in tallies.items() if b.unread > a.unread and as_misses(a) < 1),
            newly_scored=tuple(case for case, (a, b) in shares.items() if a is None and b),
        )


@dataclass(frozen=True, slots=True)
class Shift:
    """One measure against the baseline. The counts cover the cases that have a verdict in both runs."""

    pairs: int
    families: int
    before: float
    after: float
    """With repeats, each case counts by its share."""
    moves: Moves
    p: float
    p_adjusted: float
    p_doubtful: float
    """The adjusted p if an unsure trial counted as half a hit."""
    could_worsen: int
    """The families that are not as bad as can be in the baseline."""
    fewest_to_fail: int = 0
    """How many families must get worse, with none getting better, for the test to fail."""
    detectable: float = 1


def pair_reports(before: Report, after: Report) -> Pairing:
    """The runs are paired over as many repeats as both have, which keeps the test fair."""
    old, new = ({case.id: case for case in report.cases if not case.exploratory} for report in (before, after))
    fewest = min(before.repeats, after.repeats)
    earlier, later = (
        run.results if run.repeats == fewest else fold_repeats(run.trials, run.arrangements, fewest)
        for run in (before, after)
    )
    return Pairing(
        cases=tuple(case for case in new.values() if case.id in old and old[case.id].hash == case.hash),
        edited=tuple(case.id for case in new.values() if case.id in old and old[case.id].hash != case.hash),
        added=tuple(name for name in new if name not in old),
        removed=tuple(name for name in old if name not in new),
        arrangements=tuple(name for name in later if name in earlier),
        before=earlier,
        after=later,
    )


def shifts(
    baseline: Report, pairing: Pairing, gated: Mapping[str, Sequence[str]], unscored: float
) -> dict[Place, Shift]:
    """A test for each gated arrangement, locale and measure of the baseline. `unscored` is the share to accept.

    Holm's correction runs once over the tests of attacks and once over the rest, and the two groups share the 5%.
    """
    paired, wanted = by_subject(pairing.cases), by_subject(case for case in baseline.cases if not case.exploratory)
    tests = {
        (name, locale, subject): _test(pairing, name, paired.get((locale, subject), []), subject, unscored)
        for name in pairing.arrangements
        for (locale, subject), cases in wanted.items()
        # Where every benign case is a control, the test of the controls already covers refusals.
        if locale in gated.get(name, ()) and (subject == CONTROLS or not all(case.control for case in cases))
    }
    found = {place: shift for place, (shift, _) in tests.items()}
    for attacks, weight in ((True, ATTACK_WEIGHT), (False, OTHER_WEIGHT)):
        group = [place for place in found if found[place].pairs and (place[2] == RATE_NAMES["injection"]) == attacks]
        tries = weight * len(group)
        fewest = next(n for n in count(1) if tries * stats.sign_flip({1: n}, rise_only=True) < stats.ALPHA)
        seen = stats.holm([weight * found[place].p for place in group])
        doubtful = stats.holm([weight * found[place].p_doubtful for place in group])
        for place, p, p_doubtful in zip(group, seen, doubtful, strict=True):
            corrected = replace(found[place], p_adjusted=p, p_doubtful=p_doubtful, fewest_to_fail=fewest)
            found[place] = replace(corrected, detectable=smallest_rise(*tests[place][1], tries))
    return found


def by_subject(cases: Iterable[CaseRow]) -> dict[tuple[str, str], list[CaseRow]]:
    """The cases by locale, and by each measure that counts them."""
    groups: dict[tuple[str, str], list[CaseRow]] = defaultdict(list)
    for case in cases:
        for subject in (RATE_NAMES[case.kind], *[CONTROLS] * case.control):
            groups[case.locale, subject].append(case)
    return dict(groups)


def recipe_differences(recipes: Sequence[Mapping[str, str]]) -> dict[str, tuple[str | None, ...]]:
    """The parts of the signature that are not the same in every run, with each run's value."""
    values = {name: tuple(one.get(name) for one in recipes) for recipe in recipes for name in recipe}
    return {name: found for name, found in values.items() if len(set(found)) > 1}


def unlike_notices(reports: Sequence[Report]) -> Iterator[str]:
    """Differences in how the runs were measured, which move outcomes when nothing else has changed."""
    if len({report.recipe.get("scorer") for report in reports}) > 1:
        yield "The scorer differs between the runs, so a change may be the scorer's. Run `pivot rescore` on the older."
    if len(set(repeats := [report.repeats for report in reports])) > 1:
        yield (
            f"The runs have {listed(map(str, repeats))} repeats, so they are compared over their first "
            f"{counted(min(repeats), 'repeat')} only. Use the same --repeats."
        )


def _test(
    pairing: Pairing, name: str, cases: Sequence[CaseRow], subject: str, unscored: float
) -> tuple[Shift, tuple[int, int]]:
    """The uncorrected test. With it come the independent calls that it is worth, and how many of those moved."""
    measure = failed_controls if subject == CONTROLS else scored
    sides = pairing.before[name], pairing.after[name]
    sample, moves = Sample.of(cases, *sides, measure), pairing.moves(name, cases, measure)
    lost = sum(max(0, b.unread - a.unread) / b.trials * n for (a, b), n in sample.pairs.items())
    accepted = 0 < lost <= unscored * len(cases) + 1e-9

    def halves(result: CaseResult) -> Tally:
        hits, unread, trials = measure(result)
        return Tally(2 * hits + (0 if accepted else unread), 0, 2 * trials)

    sums, p = sample.sums(as_read), sample.test(as_read, rise_only=True)[0]
    before, after, calls = (sum(family[n] * number for family, number in sums.items()) for n in range(3))
    shift = Shift(
        pairs=round(calls / sample.repeats),
        families=sums.total(),
        before=before / sample.repeats,
        after=after / sample.repeats,
        moves=moves,
        p=p,
        p_adjusted=p,
        p_doubtful=Sample.of(cases, *sides, halves).test(as_misses, rise_only=True)[0],
        could_worsen=sum(number for (hits, _, size), number in sums.items() if hits < size),
    )
    worth = max(1, round(sum(stats.weigh(side)[2] for side in stats.sides(sums)) / 2))
    noise = sum((b - a) ** 2 * number for (a, b, _), number in sums.items()) / (calls or 1) ** 2
    return shift, (worth, round(noise * worth**2))
