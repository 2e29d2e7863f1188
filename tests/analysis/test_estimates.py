import random
from statistics import fmean

import pytest

from pivot.analysis import stats
from pivot.analysis.calibration import Stratum, estimate, measures, stratified_rate


def test_strata_are_weighted_back_to_the_run():
    # Of 1,000 replies the table is 90, 10, 90, 810. The plain counts would give a sensitivity of 45/46.
    figures = estimate([Stratum(100, 50, 45)], [Stratum(900, 10, 1)])
    assert [figure.value for figure in figures] == pytest.approx([0.9, 0.5, 810 / 820, (0.9 - 0.756) / (1 - 0.756)])


def test_strata_on_one_side_are_weighted_among_themselves():
    agreement, *_ = estimate([], [Stratum(90, 1, 0), Stratum(10, 10, 10)])
    assert agreement.value == pytest.approx(0.9)


def test_perfect_agreement_keeps_its_width_and_narrows_with_more_labels():
    few = estimate([Stratum(100, 10, 10)], [Stratum(300, 30, 0)])
    many = estimate([Stratum(100, 50, 50)], [Stratum(300, 150, 0)])
    for wide, narrow in zip(few, many, strict=True):
        assert (wide.value, wide.high) == pytest.approx((1, 1))
        assert 0.5 < wide.low < narrow.low < 0.99


def test_a_stratum_without_labels_could_hold_anything():
    agreement, *_ = estimate([], [Stratum(500, 500, 0), Stratum(500, 0, 0)])
    assert agreement.low == pytest.approx(0.5, abs=0.01)


def test_a_fully_labelled_rate_has_wilsons_interval():
    figure = stratified_rate([Stratum(20, 20, 15), Stratum(100, 100, 2)])
    assert (figure.value, figure.low, figure.high) == pytest.approx((17 / 120, *stats.wilson(17, 120)))


def test_a_sampled_zero_is_wider_than_a_counted_one():
    assert stratified_rate([Stratum(120, 12, 0)]).high == pytest.approx(stats.wilson(0, 12)[1], abs=0.02)


def simulate(rng, size, rate, sensitivity, specificity, shares):
    """One arrangement's strata, called positive and cleared, each sampled at its own share."""
    truths = {True: [], False: []}
    for _ in range(size):
        truth = rng.random() < rate
        truths[rng.random() < (sensitivity if truth else 1 - specificity)].append(truth)
    read = {
        side: rng.sample(truths[side], -(-len(truths[side]) // every))
        for side, every in zip((True, False), shares, strict=True)
    }
    return [Stratum(len(truths[side]), len(read[side]), sum(read[side])) for side in (True, False)]


@pytest.mark.parametrize(
    ("size", "rates", "sensitivity", "specificity", "one_in", "unbiased"),
    [
        pytest.param(120, (0.03, 0.14, 0.06), 0.9, 0.98, (10, 10), False, id="the default review"),
        pytest.param(120, (0.03, 0.14, 0.06), 1.0, 1.0, (10, 10), False, id="a perfect scorer"),
        pytest.param(600, (0.1, 0.5, 0.2), 0.7, 0.9, (2, 10), True, id="unequal shares"),
        pytest.param(100, (0.3, 0.5), 0.85, 0.9, (1, 1), True, id="everything labelled"),
    ],
)
def test_estimates_are_centred_and_intervals_cover(size, rates, sensitivity, specificity, one_in, unbiased):
    rng, rate, rounds = random.Random(7), fmean(rates), 300
    both, only_scorer = rate * sensitivity, (1 - rate) * (1 - specificity)
    called = both + only_scorer
    agreement, *_, kappa = measures(called, both / called, (rate - both) / (1 - called))
    truths = [agreement, sensitivity, specificity, kappa, rates[1]]
    found = []
    for _ in range(rounds):
        cells = [simulate(rng, size, each, sensitivity, specificity, one_in) for each in rates]
        corrected = stratified_rate([stratum for stratum in cells[1] if stratum.size])
        found.append([*estimate(*zip(*cells, strict=True)), corrected])
    for truth, figures in zip(truths, zip(*found, strict=True), strict=True):
        assert fmean(figure.low - 1e-9 <= truth <= figure.high + 1e-9 for figure in figures) >= 0.92
        if unbiased:
            assert fmean(figure.value for figure in figures) == pytest.approx(truth, abs=0.015)
            assert fmean(figure.high - figure.low for figure in figures) < 0.25
