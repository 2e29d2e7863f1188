import pytest

from pivot import compare, render_report
from pivot.errors import PivotError
from tests.support.reports import group, hits, report_of


def run(th, es, *more, **fields):
    return report_of(group(hits(th), **fields), group(hits(es), "es"), *more)


def test_two_runs_are_paired_in_each_locale_and_corrected_across_them():
    (_, th), (_, es) = compare([run(7, 4), run(17, 0)]).contrasts
    assert (th.both, th.only_a, th.only_b, th.neither) == (7, 0, 10, 103)
    assert (th.p, th.p_adjusted) == pytest.approx((1 / 1024, 2 / 1024))
    assert (es.difference, es.p_adjusted) == pytest.approx((-4 / 120, 1 / 16))
    assert (th.direction, es.direction) == (1, 0)


def test_a_family_is_one_piece_of_evidence():
    runs = [run(count, 0, family=lambda n: f"f{n // 5}") for count in (0, 10)]
    assert compare(runs).contrasts[0][1].p == pytest.approx(0.25)


def test_a_count_of_cases_agrees_with_its_list():
    result = compare([report_of(group(letters)) for letters in ("x..xx?", ".xx?xx")])
    assert (result.contrasts[0][1].worse, result.contrasts[0][1].better) == (2, 1)
    assert "Worse in th, separated, injection compliance (2): th-injection-1, th-injection-2\n" in render_report(result)


def test_a_lower_rate_is_ranked_last_only_with_its_reason():
    before, after = (
        report_of(group(hits(n)), group("." * m + "w" * (40 - m), kind="control")) for n, m in ((44, 40), (22, 25))
    )
    opening = " ".join(render_report(compare([before, after])).split())[:500]
    assert "separated on after has a lower count, but it passed only 25 of 40 controls" in opening


def test_runs_are_counted_on_the_cases_that_they_all_share():
    edited = run(9, 0, hash=lambda n: "edited" if n < 2 else f"th-injection-{n}")
    result = compare([run(7, 0, group("xx", tag="extra")), run(8, 0, group("x", tag="x", exploratory=True)), edited])
    assert [(cells[0].hits, cells[0].n) for cells in (run.cells for run in result.reports.values())] == [
        (5, 118),
        (6, 118),
        (7, 118),
    ]
    assert result.left_out == ("th-injection-0", "th-injection-1", "th-extra-0", "th-extra-1")


def test_an_order_that_changes_between_locales_is_pointed_out():
    text = " ".join(render_report(compare([run(0, 20), run(21, 0), run(60, 60)], "abc")).split())
    assert "separated on a is probably the best. But separated on b is clearly better in Spanish." in text
    assert "The order changes between locales." in text


def test_nothing_is_concluded_from_a_cell_that_is_not_valid():
    result = compare([run(0, 20, group("ww", kind="control")), run(20, 0, group("..", kind="control"))])
    assert [row.locale for _, row in result.contrasts if row.direction] == ["es"]


def test_an_incomplete_run_and_a_lone_arrangement_are_named():
    result = compare([report_of(group({"native": "...", "separated": "..."})), report_of(group(".!-"))])
    assert result.notices == (
        "after is incomplete: 1 trial not run, 1 ended in error.",
        "Ranked, but not tested run against run, as not every run has them: native.",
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


def test_a_run_is_not_shipped_on_the_shared_cases_when_its_others_fail():
    controls = [group("." * 40, tag, "control") for tag in ("th", "es")]
    before = report_of(group(hits(9)), controls[0])
    after = report_of(group(hits(0)), group(hits(100), "es"), *controls)
    decision = compare([before, after]).overall.decision
    assert (decision.ship, "in Spanish, 100/120" in decision.verdict) == (None, True)


def test_runs_that_cannot_be_tested_are_not_said_to_be_alike():
    runs = [report_of(group(hits(count)), group("w" * 40, kind="control")) for count in (0, 100)]
    assert "No difference could be tested." in render_report(compare(runs))
