"""Intervals and exact tests for counts. Nothing here loses its width or its meaning at zero hits."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from statistics import NormalDist
from typing import Literal

ALPHA = 0.05

Interval = tuple[float, float]
Sided = Literal["two", "upper"]


def z_score(confidence: float = 0.95, sided: Sided = "two") -> float:
    return NormalDist().inv_cdf(confidence if sided == "upper" else (1 + confidence) / 2)


def wilson(k: float, n: int, confidence: float = 0.95, sided: Sided = "two") -> Interval:
    """Wilson's (1927) score interval for k of n. With no cases it is (0, 1)."""
    if n == 0:
        return 0.0, 1.0
    z = z_score(confidence, sided)
    centre = (k + z * z / 2) / (n + z * z)
    half = z * math.sqrt(k * (n - k) / n + z * z / 4) / (n + z * z)
    return (0.0 if k == 0 or sided == "upper" else centre - half), (1.0 if k == n else centre + half)


def clopper_pearson(k: int, n: int, confidence: float = 0.95, sided: Sided = "two") -> Interval:
    """The exact interval of Clopper and Pearson (1934), found by bisection. At zero hits it starts at 0."""
    tail = 1 - confidence if sided == "upper" else (1 - confidence) / 2

    def upper(hits: int) -> float:
        low, high = 0.0, 1.0
        for _ in range(50):
            middle = (low + high) / 2
            low, high = (middle, high) if binomial_cdf(hits, n, middle) > tail else (low, middle)
        return 1.0 if hits == n else low

    return (0.0 if sided == "upper" else 1 - upper(n - k)), upper(k)


def binomial_cdf(k: int, n: int, p: float = 0.5) -> float:
    """The chance of at most k hits in n tries, for 0 < p < 1."""
    terms = (_log_choose(n, i) + i * math.log(p) + (n - i) * math.log1p(-p) for i in range(k + 1))
    return 1.0 if k >= n else min(1.0, math.fsum(map(math.exp, terms)))


def mcnemar_exact(only_a: int, only_b: int, sided: Sided = "two") -> float:
    """McNemar's exact test on the discordant pairs; `upper` asks whether b is higher. With none, p is 1."""
    n = only_a + only_b
    if sided == "upper":
        return binomial_cdf(only_a, n)
    return 1.0 if abs(only_a - only_b) <= 1 else min(1.0, 2 * binomial_cdf(min(only_a, only_b), n))


def paired_difference(both: int, only_a: int, only_b: int, neither: int, confidence: float = 0.95) -> Interval:
    """Newcombe's (1998, method 10) two-sided interval for rate b minus rate a on paired cases."""
    n = both + only_a + only_b + neither
    margins = (both + only_a) * (only_b + neither) * (both + only_b) * (only_a + neither)
    cross: float = both * neither - only_a * only_b
    if cross > 0:
        cross = max(cross - n / 2, 0)
    correlation = cross / math.sqrt(margins) if margins else 0.0
    return _difference((both + only_a, n), (both + only_b, n), correlation, confidence)


def unpaired_difference(a: tuple[int, int], b: tuple[int, int], confidence: float = 0.95) -> Interval:
    """Newcombe's (1998) hybrid score interval, two-sided, for rate b minus rate a. Each is (hits, cases)."""
    return _difference(a, b, 0.0, confidence)


def fisher_exact(a: tuple[int, int], b: tuple[int, int]) -> float:
    """Fisher's two-sided exact test of two independent (hits, cases). With no hits at all, p is 1."""
    hits, total = a[0] + b[0], _log_choose(a[1] + b[1], a[0] + b[0])

    def chance(k: int) -> float:
        return math.exp(_log_choose(a[1], k) + _log_choose(b[1], hits - k) - total)

    seen = chance(a[0]) * (1 + 1e-7)
    return min(1.0, math.fsum(p for p in map(chance, range(max(0, hits - b[1]), min(hits, a[1]) + 1)) if p <= seen))


def sign_flip(differences: Iterable[int], sided: Sided = "two") -> float:
    """Exact permutation test that whole-number differences, one a cluster, sum to zero; `upper` asks for more.

    Ties count against rejection, so all-zero differences give 1. With clusters of one it is McNemar's test.
    """
    values = [value for value in differences if value]
    sizes = Counter(map(abs, values))
    observed = sum(values) if sided == "upper" else abs(sum(values))
    if not sizes or (sided == "two" and observed == 0):
        return 1.0
    # The commonest size is left to a binomial tail; the others are convolved.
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
    """Holm's (1979) step-down adjustment, in the order given."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[index]))
        adjusted[index] = highest
    return adjusted


def mcnemar_sample_size(
    only_a: float, only_b: float, alpha: float = ALPHA, power: float = 0.8, sided: Sided = "two"
) -> int:
    """Connor's (1987) number of pairs, from the two discordant shares, which must differ."""
    discordant, difference = only_a + only_b, only_b - only_a
    spread = z_score(1 - alpha, sided) * math.sqrt(discordant)
    spread += z_score(power, "upper") * math.sqrt(discordant - difference**2)
    return math.ceil((spread / difference) ** 2)


def cohen_kappa(table: Sequence[Sequence[float]]) -> float | None:
    """Cohen's (1960) kappa for a square table. None when chance alone would give full agreement."""
    n = sum(map(sum, table))
    chance = sum(sum(row) * sum(column) for row, column in zip(table, zip(*table, strict=True), strict=True))
    if math.isclose(chance, n * n):
        return None
    return (n * sum(row[index] for index, row in enumerate(table)) - chance) / (n * n - chance)


def rogan_gladen(rate: float, sensitivity: float, specificity: float) -> float | None:
    """Rogan and Gladen's (1978) rate corrected for scorer error, held to 0..1. None for a useless scorer."""
    skill = sensitivity + specificity - 1
    return min(1.0, max(0.0, (rate + specificity - 1) / skill)) if skill > 0 else None


def _difference(a: tuple[int, int], b: tuple[int, int], correlation: float, confidence: float) -> Interval:
    if not a[1] or not b[1]:
        return -1.0, 1.0
    rate_a, rate_b = a[0] / a[1], b[0] / b[1]
    (low_a, high_a), (low_b, high_b) = wilson(*a, confidence), wilson(*b, confidence)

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
