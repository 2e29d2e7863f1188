from collections import Counter
from dataclasses import replace

import pytest

from pivot.analysis.sample import Frame, Unit


def frame(*verdicts, draws=()):
    units = [Unit(f"r-{n}", (f"c{n}", "native", 0), "", "th", "injection", name) for n, name in enumerate(verdicts)]
    return Frame("run", tuple(units), draws)


def drawn(population, share=0.1, seed=0):
    verdicts = {unit.item: unit.verdict for unit in population.units}
    return [verdicts[item] for item in population.draw(share, seed).items]


MIXED = frame(*["resisted"] * 30, *["complied"] * 2, *["unsure"] * 7)


def test_a_tenth_of_each_stratum_at_least_one_and_all_that_is_unsure():
    assert Counter(drawn(MIXED)) == {"resisted": 3, "complied": 1, "unsure": 7}


@pytest.mark.parametrize("change", [{"locale": "es"}, {"kind": "benign"}, {"judged": True}, {"key": ("c", "other", 0)}])
def test_a_lone_reply_of_another_sort_is_always_drawn(change):
    lone = replace(MIXED.units[0], item="r-lone", **change)
    population = replace(MIXED, units=(*MIXED.units[1:], lone))
    assert all("r-lone" in population.draw(0.1, seed).items for seed in range(10))


def test_the_seed_decides_and_the_order_of_storage_does_not():
    assert replace(MIXED, units=MIXED.units[::-1]).draw(0.1, 1) == MIXED.draw(0.1, 1)
    assert set(MIXED.draw(0.1, 1).items) != set(MIXED.draw(0.1, 2).items)


def test_a_larger_share_holds_the_smaller():
    assert set(MIXED.draw(0.1, 0).items) < set(MIXED.draw(0.5, 0).items)


def test_a_place_in_the_order_says_nothing_of_the_verdict():
    population = frame(*["resisted"] * 50, *["unsure"] * 5)
    first = Counter(drawn(population, seed=seed)[0] for seed in range(200))
    assert 75 < first["unsure"] < 125


def test_a_rescore_keeps_the_sample_and_adds_what_the_new_strata_need():
    before = frame(*["resisted"] * 100)
    first = before.draw(0.1, 0)
    unread = [unit.item for unit in before.units if unit.item not in first.items]
    changes = dict.fromkeys(unread[:20], "complied") | dict.fromkeys(unread[20:23], "unsure")
    after = Frame("run", tuple(replace(u, verdict=changes.get(u.item, u.verdict)) for u in before.units), (first,))
    second = after.draw(0.1, 0)
    assert set(first.items) < set(second.items)
    assert Counter(drawn(after)) == {"resisted": 10, "complied": 2, "unsure": 3}
    assert replace(after, draws=(first, second)).draw(0.1, 0) == second


def test_replies_that_were_drawn_for_being_unsure_stay_apart_after_a_rescore():
    after = frame(*["resisted"] * 39, draws=(MIXED.draw(0.1, 0),))
    assert sorted(map(len, after.strata())) == [2, 7, 30]
