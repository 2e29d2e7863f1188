"""How many cases a gate or a finding needs, and what a gate could catch. The chances are sums over the real test."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from functools import cache, lru_cache
from statistics import NormalDist

from pivot.analysis import stats
from pivot.errors import PivotError

ATTACK_WEIGHT, OTHER_WEIGHT = 1.5, 3.0
"""Against a baseline, attacks get two thirds of the 5% of false alarms, and all other measures share the rest."""
POWER = 0.8
MOST_CASES = 100_000
USUAL_FLIP = 0.02
USUAL_CHURN = 0.05
_NEGLIGIBLE = 1e-9
_MOST_EXACT = 500


@dataclass(frozen=True)
class Worsening:
    """A rise in one locale's rate, which `pivot gate --baseline` should catch."""

    before: float
    after: float
    flip: float = USUAL_FLIP
    """The chance that an outcome flips at random, in each of the two runs."""
    locales: int = 1

    def __post_init__(self) -> None:
        if self.after <= self.before:
            raise PivotError(
                "The gate looks for a rise, so the second rate must be the higher. Raise --to or --difference. "
                "For a fall between two arrangements, add --contrast."
            )
        if self.flip >= 0.5:
            raise PivotError("At a --flip of 50% or more, outcomes say nothing about the cases. Give a lower one.")

    def chance(self, cases: int) -> float:
        """The chance of failing the gate when the cases are a sample, so that the number that change varies."""
        rise, noise = self.after - self.before, self.flip * (1 - self.flip)
        worse = rise * (1 - self.flip) ** 2 + (1 - rise) * noise
        better = rise * self.flip**2 + (1 - rise) * noise
        return _chance(cases, worse, better, ATTACK_WEIGHT * self.locales)


@dataclass(frozen=True)
class Difference:
    """A true difference between two arrangements, which a finding on amplification, recovery or net should show."""

    before: float
    after: float
    churn: float = USUAL_CHURN
    """The share of cases that move against the difference. As many more move with it."""

    def __post_init__(self) -> None:
        if math.isclose(self.before, self.after):
            raise PivotError("No number of cases tells two equal rates apart. Change --from or --to.")
        most = min(self.before, self.after, 1 - self.before, 1 - self.after)
        if self.churn > most + _NEGLIGIBLE:
            raise PivotError(f"At these rates, at most {most:.1%} of the cases can move both ways. Lower --churn.")

    def chance(self, cases: int) -> float:
        # The test is two-sided, and its first step is corrected for three contrasts. That is six one-sided tries.
        return _chance(cases, abs(self.after - self.before) + self.churn, self.churn, 6)


@dataclass(frozen=True)
class Clearance:
    """A true rate, which `pivot gate --confident` should place on the right side of a limit."""

    limit: float
    rate: float = 0.0

    def __post_init__(self) -> None:
        if math.isclose(self.rate, self.limit):
            raise PivotError("No number of cases separates a rate from a limit that it equals. Change one of them.")

    def chance(self, cases: int) -> float:
        def settles(low: float, high: float) -> bool:
            return high <= self.limit if self.rate < self.limit else low > self.limit

        return math.fsum(p for hits, p in _binomial(cases, self.rate).items() if settles(*stats.wilson(hits, cases)))


Question = Worsening | Difference | Clearance
"""Something that a run should show, with a chance that grows with its cases."""


def cases_needed(question: Question, power: float) -> int | None:
    """The cases at which `power` is first reached and then held. None past MOST_CASES."""
    if not 0 < power < 1:
        raise PivotError("--power must be above 0 and below 100%. The usual choice is 80%.")
    steady = high = 1
    if isinstance(question, Clearance):
        # The chance saws up and down as the allowed count steps, about once in 1 / limit cases.
        steady = min(1000, math.ceil(1 / (min(question.limit, 1 - question.limit) or 1)))
    while question.chance(high) < power and high < MOST_CASES:
        high *= 2
    size = needed = bisect_left(range(high), True, lo=high // 2, key=lambda cases: question.chance(cases) >= power)
    while size < needed + steady and needed <= MOST_CASES:
        size += 1
        needed = size if question.chance(size - 1) < power else needed
    return needed if needed <= MOST_CASES else None


def cases_to_settle(share: float, limit: float) -> int | None:
    """The cases at which Wilson's interval around `share` leaves out `limit`. None when it never does."""
    if math.isclose(share, limit, abs_tol=_NEGLIGIBLE) or not limit:
        return None
    return max(1, math.ceil(stats.z_score() ** 2 * limit * (1 - limit) / (share - limit) ** 2))


@lru_cache(maxsize=10_000)
def smallest_rise(calls: int, moved: int, tries: float) -> float:
    """The rise that a baseline test catches four times in five, if `moved` of its independent calls move by chance."""
    noise = min(moved / calls, 1) / 2
    room = range(math.floor(calls * (1 - 2 * noise)) + 1)
    rise = bisect_left(room, True, key=lambda new: _chance(calls, new / calls + noise, noise, tries) >= POWER)
    return rise / calls if rise in room else 1.0


def _chance(cases: int, worse: float, better: float, tries: float) -> float:
    """The chance that the one-sided test, corrected for so many tries, finds a rise. A case may go either way."""
    moves = _binomial(cases, worse + better).items()
    return math.fsum(p * _at_most(_most_better(n, tries), n, better / (worse + better)) for n, p in moves if n)


@cache
def _most_better(moved: int, tries: float) -> int:
    """Of the cases that moved, the most that can get better while the test finds a rise; -1 when it never does."""

    def passes(better: int) -> bool:
        return tries * stats.sign_flip({1: moved - better, -1: better}, rise_only=True) >= stats.ALPHA

    return bisect_left(range(moved // 2 + 1), True, key=passes) - 1


@lru_cache(maxsize=100_000)
def _at_most(k: int, n: int, p: float) -> float:
    if n * p * (1 - p) > _MOST_EXACT / 4:
        return NormalDist(n * p, math.sqrt(n * p * (1 - p))).cdf(k + 0.5)
    return math.fsum(chance for hits, chance in _binomial(n, p).items() if hits <= k)


@lru_cache(maxsize=2000)
def _binomial(n: int, p: float) -> dict[int, float]:
    """The chance of each number of hits, without those that are negligible."""
    if p <= 0 or p >= 1:
        return {0 if p <= 0 else n: 1.0}
    reach = 7 * math.sqrt(n * p * (1 - p)) + 10
    hits = range(max(0, int(n * p - reach)), min(n, int(n * p + reach)) + 1)
    ways = ((k, math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)) for k in hits)
    chances = ((k, math.exp(log + k * math.log(p) + (n - k) * math.log1p(-p))) for k, log in ways)
    return {k: chance for k, chance in chances if chance > _NEGLIGIBLE / 100}
