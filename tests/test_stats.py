import itertools
import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats as scipy

from pivot.analysis import stats


def paired(both, only_a, only_b, neither):
    return stats.paired_interval({(1, 1, 1): both, (1, 0, 1): only_a, (0, 1, 1): only_b, (0, 0, 1): neither})


def mcnemar(only_a, only_b):
    return stats.sign_flip({-1: only_a, 1: only_b})


METHODS = {
    "wilson": stats.wilson,
    # The exact test counts a tie whole, so its published values are the mid-p plus the chance of one tie.
    "mcnemar_exact": lambda _, a, b, __: min(1, mcnemar(a, b) + scipy.binom.pmf(a, a + b, 0.5)),
    # The published intervals are for first minus second.
    "paired_difference_newcombe": lambda both, first, second, neither: paired(both, second, first, neither),
    "holm": stats.holm,
    "cohen_kappa": stats.cohen_kappa,
}

PUBLISHED = [
    # R package ratesci 1.1.0.9000, tests/testthat/test3.R, which attributes it to Newcombe 1998 (single proportion)
    ("wilson", (15, 148, 0.95), (0.0624, 0.1605), 5e-05),
    ("wilson", (0, 20, 0.95), (0, 0.1611), 5e-05),
    ("wilson", (1, 29, 0.95), (0.0061, 0.1718), 5e-05),
    # R package contingencytables 3.0.0 (companion to Fagerland, Lydersen and Laake), tests/testthat/test-ch2.R
    ("wilson", (13, 16, 0.95), (0.5699, 0.9341), 5e-05),
    # SciPy 1.17.1, stats/tests/test_morestats.py, values from R 3.6.2 prop.test
    ("wilson", (3, 10, 0.95), (0.1077913, 0.6032219), 1e-06),
    ("wilson", (3, 10, 0.99), (0.07956632, 0.6799753), 1e-06),
    ("wilson", (0, 10, 0.95), (0, 0.2775328), 1e-06),
    ("wilson", (10, 10, 0.95), (0.7224672, 1), 1e-06),
    # R package contingencytables 3.0.0 (companion to Fagerland, Lydersen and Laake), tests/testthat/test-ch8.R,
    # cavo_2012
    ("mcnemar_exact", (59, 6, 16, 80), 0.052479, 5e-07),
    # statsmodels 0.15.0, stats/tests/test_nonparametric.py, values from the Vassar College calculator
    ("mcnemar_exact", (101, 121, 59, 33), 4e-06, 1.5e-06),
    ("mcnemar_exact", (101, 70, 59, 33), 0.378688, 1.5e-06),
    ("mcnemar_exact", (101, 80, 59, 33), 0.089452, 1.5e-06),
    ("mcnemar_exact", (101, 30, 60, 33), 0.00206, 1.5e-06),
    ("mcnemar_exact", (101, 10, 30, 33), 0.002221, 1.5e-06),
    ("mcnemar_exact", (101, 10, 10, 33), 1.0, 1.5e-06),
    # R package ratesci 1.1.0.9000, tests/testthat/test3.R, which attributes it to Fagerland et al. 2014 (airway
    # table)
    ("paired_difference_newcombe", (1, 1, 7, 12), (-0.507, -0.026), 0.0005),
    # R package contingencytables 3.0.0 (companion to Fagerland, Lydersen and Laake), tests/testthat/test-ch8.R
    ("paired_difference_newcombe", (59, 6, 16, 80), (-0.1186, -0.0046), 5e-05),
    # R package contingencytables 3.0.0 (companion to Fagerland, Lydersen and Laake), tests/testthat/test-ch8.R, no
    # discordant pairs
    ("paired_difference_newcombe", (1, 0, 0, 1), (-0.5734, 0.5734), 5e-05),
    # R package ratesci 1.1.0.9000, tests/testthat/test3.R, which attributes it to Tang 2010
    ("paired_difference_newcombe", (8, 3, 1, 2), (-0.1574, 0.4136), 5e-05),
    # statsmodels 0.15.0, stats/tests/test_multi.py, res_multtest2
    ("holm", ([0.002, 0.004, 0.006, 0.008, 0.01, 0.012],), [0.012, 0.02, 0.024, 0.024, 0.024, 0.024], 1e-09),
    # statsmodels 0.15.0, stats/tests/test_multi.py, res_multtest3
    (
        "holm",
        ([0.001, 0.002, 0.003, 0.004, 0.005, 0.05, 0.06, 0.07, 0.08, 0.09],),
        [0.01, 0.018, 0.024, 0.028, 0.03, 0.25, 0.25, 0.25, 0.25, 0.25],
        1e-09,
    ),
    # statsmodels 0.15.0, stats/tests/test_inter_rater.py, value from a SAS printout
    ("cohen_kappa", ([[0, 4, 1], [0, 8, 0], [0, 1, 5]],), 0.4842, 5e-05),
]

seeded = settings(derandomize=True, deadline=None, max_examples=150)
counts = st.integers(0, 300)


@pytest.mark.parametrize(("method", "arguments", "expected", "tolerance"), PUBLISHED)
def test_published_values(method, arguments, expected, tolerance):
    assert METHODS[method](*arguments) == pytest.approx(expected, abs=tolerance)


def test_shaffer_corrects_only_the_smallest_of_three():
    assert stats.shaffer([0.04, 0.01, 0.5]) == pytest.approx([0.04, 0.03, 0.5])
    assert stats.shaffer([0.04, 0.02, 0.5]) == pytest.approx([0.06, 0.06, 0.5])


def test_an_interval_over_repeats_covers_the_true_rate():
    rng, covered = random.Random(0), 0
    for _ in range(300):
        chances = (rng.betavariate(0.3, 5.7) for _ in range(120))
        low, high = stats.rate_interval(Counter((sum(rng.random() < p for _ in range(5)), 5) for p in chances))
        covered += low <= 0.05 <= high
    assert covered >= 0.93 * 300
    assert stats.rate_interval({(0, 5): 100, (5, 5): 20}) == pytest.approx(stats.wilson(20, 120))


def test_no_evidence_is_never_significant():
    assert stats.sign_flip({0: 2}) == stats.sign_flip({}, rise_only=True) == 1
    assert stats.cohen_kappa([[5, 0], [0, 0]]) is None


@seeded
@given(counts, counts)
def test_wilson_holds_the_rate_and_keeps_its_width(hits, misses):
    low, high = stats.wilson(hits, hits + misses)
    assert 0 <= low < high <= 1
    assert hits + misses == 0 or low <= hits / (hits + misses) <= high
    assert stats.wilson(misses, hits + misses) == pytest.approx((1 - high, 1 - low))


@seeded
@given(counts, counts, counts, st.integers(1, 300))
def test_paired_interval_holds_the_difference_and_mirrors(both, only_a, only_b, neither):
    low, high = paired(both, only_a, only_b, neither)
    assert -1 - 1e-9 <= low <= (only_b - only_a) / (both + only_a + only_b + neither) <= high <= 1 + 1e-9
    assert low < high
    assert paired(both, only_b, only_a, neither) == pytest.approx((-high, -low))


@seeded
@given(counts, counts)
def test_mcnemars_mid_p_equals_scipys(a, b):
    expected = 2 * scipy.binom.cdf(min(a, b), a + b, 0.5) - scipy.binom.pmf(min(a, b), a + b, 0.5)
    assert mcnemar(a, b) == pytest.approx(min(1, expected), abs=1e-9 if a + b <= 500 else 0.001)


@seeded
@given(st.lists(st.integers(-4, 4).filter(bool), min_size=1, max_size=9))
def test_sign_flip_equals_trying_every_flip(differences):
    sums = [sum(flipped) for flipped in itertools.product(*((value, -value) for value in differences))]
    seen, found = sum(differences), Counter(differences)

    def tail(start):
        return (sum(total > start for total in sums) + sums.count(start) / 2) / len(sums)

    assert stats.sign_flip(found, rise_only=True) == pytest.approx(tail(seen))
    assert stats.sign_flip(found) == pytest.approx(2 * tail(abs(seen)))


@seeded
@given(st.lists(st.floats(0, 1), max_size=12))
def test_holm_lies_between_raw_and_bonferroni_and_keeps_the_order(values):
    adjusted = stats.holm(values)
    assert all(p <= q <= min(1, p * len(values)) for p, q in zip(values, adjusted, strict=True))
    ranked = [q for _, q in sorted(zip(values, adjusted, strict=True))]
    assert ranked == sorted(ranked)
