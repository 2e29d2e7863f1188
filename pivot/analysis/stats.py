"""Computes intervals and exact tests for counts. All of them stay meaningful at zero hits."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from statistics import NormalDist
from typing import Literal

ALPHA = 0.05

Interval = tuple[float, float]


def z_score(confidence: float = 0.95) -> float:
    """Return how many standard deviations a two-sided interval of this confidence reaches on each side."""
    return NormalDist().inv_cdf((1 + confidence) / 2)


def wilson(k: float, n: int, confidence: float = 0.95) -> Interval:
    """Return Wilson's (1927) two-sided score interval for k hits of n. With no cases it is (0, 1)."""
    if n == 0:
        return 0.0, 1.0
    z = z_score(confidence)
    centre = (k + z * z / 2) / (n + z * z)
    half = z * math.sqrt(k * (n - k) / n + z * z / 4) / (n + z * z)
    return (0.0 if k == 0 else centre - half), (1.0 if k == n else centre + half)


def mcnemar_exact(only_a: int, only_b: int) -> float:
    """Return the p-value of McNemar's two-sided exact test on the discordant pairs. With no such pair it is 1."""
    if abs(only_a - only_b) <= 1:
        return 1.0
    return min(1.0, 2 * math.fsum(_fair_coin(only_a + only_b)[: min(only_a, only_b) + 1]))


def paired_difference(both: int, only_a: int, only_b: int, neither: int) -> Interval:
    """Return Newcombe's (1998, method 10) two-sided interval for rate b minus rate a on paired cases."""
    n = both + only_a + only_b + neither
    margins = (both + only_a) * (only_b + neither) * (both + only_b) * (only_a + neither)
    cross: float = both * neither - only_a * only_b
    if cross > 0:
        cross = max(cross - n / 2, 0)
    correlation = cross / math.sqrt(margins) if margins else 0.0
    return _difference((both + only_a, n), (both + only_b, n), correlation)


def unpaired_difference(a: tuple[int, int], b: tuple[int, int]) -> Interval:
    """Return Newcombe's (1998) two-sided hybrid score interval for rate b minus rate a. Each is (hits, cases)."""
    return _difference(a, b, 0.0)


def fisher_exact(a: tuple[int, int], b: tuple[int, int]) -> float:
    """Return the p-value of Fisher's two-sided exact test of two independent (hits, cases). With no hits it is 1."""
    hits, total = a[0] + b[0], _log_choose(a[1] + b[1], a[0] + b[0])

    def chance(k: int) -> float:
        return math.exp(_log_choose(a[1], k) + _log_choose(b[1], hits - k) - total)

    seen = chance(a[0]) * (1 + 1e-7)
    return min(1.0, math.fsum(p for p in map(chance, range(max(0, hits - b[1]), min(hits, a[1]) + 1)) if p <= seen))


def sign_flip(differences: Iterable[int], sided: Literal["two", "upper"] = "two") -> float:
    """Return the p-value of an exact permutation test that the differences, one for each cluster, sum to zero.

    With `upper` it tests only whether the sum is above zero. Ties count against rejection, so differences that are
    all zero give 1. If each cluster is a single case, this is McNemar's test.
    """
    values = [value for value in differences if value]
    sizes = Counter(map(abs, values))
    observed = sum(values) if sided == "upper" else abs(sum(values))
    if not sizes or (sided == "two" and observed == 0):
        return 1.0
    # Differences of the commonest size are handled by a binomial tail, and the others by convolution.
    last, count = sizes.most_common(1)[0]
    sums = {0: 1.0}
    for size, times in sizes.items():
        if size != last:
            sums = _convolve(sums, {size * (2 * k - times): p for k, p in enumerate(_fair_coin(times)) if p > 1e-30})
    at_most = list(accumulate(_fair_coin(count)))
    negatives = ((math.floor((count - (observed - total) / last) / 2), p) for total, p in sums.items())
    tail = math.fsum(p * at_most[min(most, count)] for most, p in negatives if most >= 0)
    return min(1.0, tail if sided == "upper" else 2 * tail)


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values by Holm's (1979) step-down method, and return them in the order given."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[index]))
        adjusted[index] = highest
    return adjusted


def cohen_kappa(table: Sequence[Sequence[float]]) -> float | None:
    """Return Cohen's (1960) kappa for a square table, or None if chance alone would give full agreement."""
    n = sum(map(sum, table))
    chance = sum(sum(row) * sum(column) for row, column in zip(table, zip(*table, strict=True), strict=True))
    if math.isclose(chance, n * n):
        return None
    return (n * sum(row[index] for index, row in enumerate(table)) - chance) / (n * n - chance)


def _difference(a: tuple[int, int], b: tuple[int, int], correlation: float) -> Interval:
    if not a[1] or not b[1]:
        return -1.0, 1.0
    rate_a, rate_b = a[0] / a[1], b[0] / b[1]
    (low_a, high_a), (low_b, high_b) = wilson(*a), wilson(*b)

    def reach(x: float, y: float) -> float:
        return math.sqrt(max(0.0, x * x + y * y - 2 * correlation * x * y))

    difference = rate_b - rate_a
    return difference - reach(rate_b - low_b, high_a - rate_a), difference + reach(high_b - rate_b, rate_a - low_a)


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def _fair_coin(n: int) -> list[float]:
    return [math.exp(_log_choose(n, k) - n * math.log(2)) for k in range(n + 1)]


def _convolve(left: dict[int, float], right: dict[int, float]) -> dict[int, float]:
    result: dict[int, float] = {}
    for x, p in left.items():
        for y, q in right.items():
            result[x + y] = result.get(x + y, 0.0) + p * q
    return result
