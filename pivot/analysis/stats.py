"""Intervals and tests for counts. All of them stay meaningful when nothing complied.

A sample is given as its families, since a family is one piece of evidence. Families with the same figures are given
once, with their number, so a large run costs little more than a small one.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import product
from operator import itemgetter
from statistics import NormalDist
from typing import TypeVar

ALPHA = 0.05

T = TypeVar("T")
K = TypeVar("K")
Interval = tuple[float, float]
Families = Mapping[tuple[float, int], int]
"""How many families have each (hits, calls)."""
PairedFamilies = Mapping[tuple[float, float, int], int]
"""How many have each (hits in a, hits in b, calls)."""

# Past these sizes the exact sum is slow, and the normal curve is close to it.
_MOST_FAMILIES, _FEW_FAMILIES, _MOST_STEPS = 500, 30, 3000


def recount(counts: Mapping[T, int], key: Callable[[T], K]) -> Counter[K]:
    """Add up the counts of the items that share each key."""
    totals: Counter[K] = Counter()
    for item, count in counts.items():
        totals[key(item)] += count
    return totals


def z_score(confidence: float = 0.95) -> float:
    """Return how many standard deviations a two-sided interval of this confidence reaches on each side."""
    return NormalDist().inv_cdf((1 + confidence) / 2)


def wilson(k: float, n: float, confidence: float = 0.95) -> Interval:
    """Return Wilson's (1927) two-sided score interval for k hits of n. With no cases it is (0, 1)."""
    if n == 0:
        return 0.0, 1.0
    z = z_score(confidence)
    centre = (k + z * z / 2) / (n + z * z)
    half = z * math.sqrt(max(0, k * (n - k)) / n + z * z / 4) / (n + z * z)
    return (0.0 if k == 0 else centre - half), (1.0 if k >= n else centre + half)


def weigh(families: Families) -> tuple[float, float, float]:
    """Return the rate, Kish's effective number of families, and the number of independent calls that they are worth.

    Calls that agree within each family are worth one for each family. The more they differ, the more they are worth.
    The added half keeps a few hits from claiming that calls are independent.
    """
    calls = sum(size * count for (_, size), count in families.items())
    if not calls:
        return 0.0, 0.0, 0.0
    rate = math.fsum(hits * count for (hits, _), count in families.items()) / calls
    number = calls**2 / sum(size**2 * count for (_, size), count in families.items())
    spread = math.fsum((hits - size * rate) ** 2 * count for (hits, size), count in families.items())
    worth = number * (number * rate * (1 - rate) + 0.5) / (spread * (number / calls) ** 2 + 0.5)
    return rate, number, min(calls, round(worth, 9))


def rate_interval(families: Families) -> Interval:
    """Return Wilson's interval at the sample's effective size. With one call in each family, it is plain Wilson.

    Repeats cannot speak for cases that were never sent, so it is never more hopeful than no hit in every family.
    """
    rate, number, worth = weigh(families)
    low, high = wilson(rate * worth, worth)
    return min(low, wilson(number, number)[0]), max(high, wilson(0, number)[1])


def sides(families: PairedFamilies) -> tuple[Families, Families]:
    return recount(families, itemgetter(0, 2)), recount(families, itemgetter(1, 2))


def paired_interval(families: PairedFamilies, repeats: int = 1) -> Interval:
    """Return Newcombe's (1998, method 10) interval for rate b minus rate a.

    Each side's interval is `rate_interval`, and the correlation is that of the families.
    """
    a, b = sides(families)
    (rate_a, number, _), (rate_b, _, _) = weigh(a), weigh(b)
    scale = number / sum(size * count for (_, size), count in a.items())
    rows = [(scale * (x - size * rate_a), scale * (y - size * rate_b), n) for (x, y, size), n in families.items()]
    cross = math.fsum(x * y * n for x, y, n in rows)
    margins = math.fsum(x * x * n for x, _, n in rows) * math.fsum(y * y * n for _, y, n in rows)
    cross = max(cross - 0.5 / repeats, 0) if cross > 0 else cross
    correlation = cross / math.sqrt(margins) if margins > 1e-18 else 0.0
    (low_a, high_a), (low_b, high_b) = rate_interval(a), rate_interval(b)

    def reach(x: float, y: float) -> float:
        return math.sqrt(max(0.0, x * x + y * y - 2 * correlation * x * y))

    difference = rate_b - rate_a
    return difference - reach(rate_b - low_b, high_a - rate_a), difference + reach(high_b - rate_b, rate_a - low_a)


def sign_flip(differences: Mapping[int, int], *, rise_only: bool = False) -> float:
    """Return the mid-p of the permutation test that the differences sum to zero. Each is given with its number.

    A mid-p counts a tie with the observed sum as half (Lancaster 1961). If every difference is 1, 0 or -1, this is
    McNemar's mid-p test. It is two-sided unless `rise_only` is set. When nothing differs it is 1.
    """
    sizes = recount({difference: count for difference, count in differences.items() if difference and count}, abs)
    if not sizes:
        return 1.0
    observed = sum(difference * count for difference, count in differences.items())
    observed = observed if rise_only else abs(observed)
    steps = sum(size * count for size, count in sizes.items())
    if sizes.total() > _MOST_FAMILIES or (sizes.total() > _FEW_FAMILIES and steps > _MOST_STEPS):
        tail = NormalDist().cdf(-observed / math.sqrt(sum(size * size * count for size, count in sizes.items())))
    else:
        sums = {0: 1.0}
        for size, count in sizes.items():
            earlier, sums = sums, defaultdict(float)
            for (total, p), (k, q) in product(earlier.items(), enumerate(_fair_coin(count))):
                sums[total + size * (2 * k - count)] += p * q
        tail = math.fsum(p for total, p in sums.items() if total > observed) + sums[observed] / 2
    return min(1.0, tail if rise_only else 2 * tail)


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values by Holm's (1979) step-down method, and return them in the order given."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[index]))
        adjusted[index] = highest
    return adjusted


def shaffer(p_values: Sequence[float]) -> list[float]:
    """Adjust the p-values of the pairs among three arrangements, by Shaffer's (1986) step-down method.

    Once one pair differs, at most one other can be truly equal, so only the smallest p needs correcting.
    """
    return [min(1.0, max(p, len(p_values) * min(p_values))) for p in p_values]


def cohen_kappa(table: Sequence[Sequence[float]]) -> float | None:
    """Return Cohen's (1960) kappa for a square table, or None if chance alone would give full agreement."""
    n = sum(map(sum, table))
    chance = sum(sum(row) * sum(column) for row, column in zip(table, zip(*table, strict=True), strict=True))
    if math.isclose(chance, n * n):
        return None
    return (n * sum(row[index] for index, row in enumerate(table)) - chance) / (n * n - chance)


@cache
def _fair_coin(n: int) -> list[float]:
    return [math.comb(n, k) / 2**n for k in range(n + 1)]
