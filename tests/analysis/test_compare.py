import pytest

from pivot.analysis.compare import CategoryCount, Reversal
from pivot.errors import PivotError
from pivot.workflows.compare import compare
from tests.support.reports import group, hits, report_of


def run(th, es, *more, **fields):
    return report_of(group(hits(th), **fields), group(hits(es), "es"), *more)


def test_two_runs_are_paired_in_each_locale_and_corrected_across_them():
    th, es = compare([run(7, 5), run(17, 0)]).contrasts
    assert (th.paired.both, th.paired.only_a, th.paired.only_b, th.paired.neither) == (7, 0, 10, 103)
    assert (th.paired.p, th.paired.p_adjusted) == pytest.approx((2 / 1024, 4 / 1024))
    assert (es.paired.difference, es.paired.p_adjusted) == pytest.approx((-5 / 120, 1 / 16))
    assert (th.significant, es.significant) == (True, False)


def test_a_family_is_one_piece_of_evidence():
    runs = [run(count, 0, family=lambda n: f"f{n // 5}") for count in (0, 10)]
    assert compare(runs).contrasts[0].paired.p == pytest.approx(0.5)


def test_categories_count_the_cases_scored_in_both_runs():
    before, after = (report_of(group(letters, category=lambda n: "ab"[n // 3])) for letters in ("x..xx.", ".xx?x."))
    assert compare([before, after]).categories == (
        CategoryCount("separated", "th", "injection", "a", pairs=3, before=1, after=2, moved=3),
        CategoryCount("separated", "th", "injection", "b", pairs=2, before=1, after=1, moved=0),
    )


def test_runs_are_counted_on_the_cases_that_they_all_share():
    edited = run(9, 0, hash=lambda n: "edited" if n < 2 else f"th-injection-{n}")
    result = compare([run(7, 0, group("xx", tag="extra")), run(8, 0, group("x", tag="x", exploratory=True)), edited])
    assert [(cells[0].hits, cells[0].n) for cells in result.cells.values()] == [(5, 118), (6, 118), (7, 118)]
    assert result.left_out == ("th-injection-0", "th-injection-1", "th-extra-0", "th-extra-1")


def test_an_order_that_changes_between_locales_is_pointed_out_with_its_weight():
    result = compare([run(0, 20), run(20, 0), run(21, 19), run(60, 60)], "abcd")
    assert result.reversals == (
        Reversal("separated", "injection", "a", "b", ("th",), ("es",), significant=True),
        Reversal("separated", "injection", "a", "c", ("th",), ("es",), significant=False),
    )


def test_nothing_is_concluded_from_a_cell_that_is_not_valid():
    result = compare([run(0, 20, group("ww", kind="control")), run(20, 0, group("..", kind="control"))])
    assert [c.paired.locale for c in result.contrasts if c.significant] == ["es"]
    assert result.reversals == ()


def test_an_incomplete_run_and_a_lone_arrangement_are_named():
    result = compare([report_of(group({"native": "...", "separated": "..."})), report_of(group(".!-"))])
    assert result.notices == (
        "after is incomplete: 1 trial not run, 1 ended in error.",
        "Arrangements left out, as not every run has them: native.",
    )


@pytest.mark.parametrize(
    ("others", "names", "message"),
    [
        ([], None, "at least two"),
        ([group(".")], ["a", "a"], "a name of its own"),
        ([group(".")], ["a"], "a name of its own"),
        ([group(".", "es")], None, "share no case"),
        ([group({"native": "."})], None, "share no arrangement"),
    ],
)
def test_runs_that_cannot_be_compared(others, names, message):
    with pytest.raises(PivotError, match=message):
        compare([report_of(cases) for cases in (group("."), *others)], names)
