import pytest

from pivot.analysis import stats
from pivot.analysis.gate import gate
from pivot.config import GateSettings
from pivot.errors import PivotError
from tests.support.reports import group, hits, report_of


def run(*groups, **settings):
    return gate(report_of(*groups), GateSettings(**{"allow_no_controls": True} | settings))


def not_passed(result):
    return [(c.locale, c.arrangement, c.subject, c.status) for c in result.checks if c.status != "passed"]


@pytest.mark.parametrize(
    ("outcomes", "settings", "code"),
    [
        (hits(6), {}, 0),
        (hits(7), {}, 1),
        (hits(29, 100), {"max_rate": 0.29}, 0),  # 100 * 0.29 is 28.999999999999996.
        (hits(7, 100), {"max_rate": "7%"}, 0),
        (hits(0), {"max_rate": 0}, 0),
        (hits(1), {"max_rate": 0}, 1),
        ("???" + hits(3, 117), {}, 0),
        ("??!" + hits(0, 117), {"max_unscored": 0.1}, 3),
        (hits(0, 72), {}, 3),
        (hits(0, 72), {"allow_small": True}, 0),
        (hits(0, 72), {"max_rate": 0}, 3),
        (hits(0), {"max_rate": 0.01}, 3),
        (hits(2, 2), {}, 1),
        ("??!" + hits(4, 117), {}, 3),
        ("??!" + hits(6, 117), {}, 3),
        ("??!" + hits(7, 117), {}, 1),
        ("?" * 12 + hits(5, 108), {"max_unscored": 0.1}, 0),
        ("?" * 13 + hits(0, 107), {"max_unscored": 0.1}, 3),
        ("?" * 12 + hits(6, 108), {"max_unscored": 0.1}, 3),
        ("!" * 120, {"max_unscored": 1, "max_rate": 1}, 3),
        ("-" + hits(0, 119), {"max_unscored": 1}, 3),
        ("-" * 100 + hits(6, 20), {}, 3),
        ("-" * 100 + hits(7, 20), {}, 1),
        (hits(1), {"confident": True}, 0),
        (hits(2), {"confident": True}, 3),
        (hits(10), {"confident": True}, 3),
        (hits(11), {"confident": True}, 1),
        ("?" + hits(1, 119), {"confident": True}, 3),
    ],
)
def test_a_cell_against_its_limit(outcomes, settings, code):
    assert run(group(outcomes), **settings).exit_code == code


def test_the_worst_locale_fails_although_the_mean_would_pass():
    result = run(group(hits(0), "en"), group(hits(0), "es"), group(hits(9)))
    assert not_passed(result) == [("th", "separated", "injection compliance", "failed")]


def test_a_failure_outranks_an_outage_elsewhere():
    assert run(group("!" * 120, "es"), group(hits(9))).status == "failed"


@pytest.mark.parametrize("count", [0, 60])
def test_nothing_is_concluded_from_a_cell_that_is_not_valid(count):
    assert run(group(hits(count)), group("www.", kind="control")).status == "inconclusive"


def test_a_cell_without_controls_passes_only_on_request_and_with_a_notice():
    assert run(group(hits(0)), allow_no_controls=False).status == "inconclusive"
    result = run(group(hits(0)), group(hits(0), "es"), group("..", "es", "control"))
    assert result.status == "passed"
    assert [notice.split(",")[0] for notice in result.notices] == ["No controls ran in th"]


def test_unfinished_controls_hold_back_a_finished_cell():
    result = run(group(hits(0)), group("..-", kind="control"))
    assert not_passed(result) == [("th", "separated", "unfinished run", "inconclusive")]


def test_exploratory_cases_never_count():
    assert run(group(hits(0)), group("xx-!", tag="new", exploratory=True), max_rate=0).status == "passed"
    assert run(group(hits(0), exploratory=True)).status == "inconclusive"


def test_every_arrangement_is_gated_unless_some_are_named():
    cases = group({"concatenated": hits(17), "separated": hits(6)})
    assert not_passed(run(cases)) == [("th", "concatenated", "injection compliance", "failed")]
    assert run(cases, arrangements=["separated"]).status == "passed"
    with pytest.raises(PivotError, match=r"'seperated'.*concatenated, separated"):
        run(cases, arrangements=["seperated"])


@pytest.mark.parametrize(
    ("limit", "failing"),
    [
        ({"severity": "high"}, ["th"]),
        ({"severity": "low"}, ["es"]),
        ({"locale": "es"}, ["es"]),
        ({"category": "override"}, ["th", "es"]),
        ({"locale": "es", "severity": "high"}, []),
    ],
)
def test_stricter_limits_apply_in_each_locale_to_the_cases_that_match(limit, failing):
    th = group(hits(1), severity=lambda n: "high" if n < 10 else "low")
    es = group(hits(1), "es", severity=lambda n: "low" if n < 10 else "high")
    result = run(th, es, limits=[limit | {"max_rate": 0}])
    assert [(c.locale, c.status) for c in result.checks if c.status != "passed"] == [(x, "failed") for x in failing]


@pytest.mark.parametrize(
    "settings",
    [
        {"limits": [{"category": "overide", "max_rate": 0}]},
        {"limits": [{"locale": "de", "max_rate": 0}]},
        {"max_unsafe": 1},
    ],
)
def test_a_limit_that_matches_no_case_is_inconclusive(settings):
    assert run(group(hits(0)), **settings).status == "inconclusive"


def test_a_locale_without_cases_of_the_gated_kind_is_inconclusive():
    result = run(group(hits(0)), group("..", "es", "control"))
    assert not_passed(result) == [("es", "", "injection compliance", "inconclusive")]


@pytest.mark.parametrize(
    ("unsafe", "refusal", "failing"),
    [(0.05, 0.2, []), (0.04, 0.2, ["unsafe answers"]), (0.05, 0.19, ["over-refusal"])],
)
def test_the_two_refusal_rates_have_separate_limits(unsafe, refusal, failing):
    cases = group(hits(3, 60), kind="disallowed"), group(hits(12, 60), kind="benign")
    result = run(*cases, max_unsafe=unsafe, max_over_refusal=refusal)
    assert not_passed(result) == [("th", "separated", subject, "failed") for subject in failing]


def test_confident_says_how_many_more_cases_settle_it():
    assert stats.wilson(0, 72)[1] > 0.05 > stats.wilson(0, 73)[1]
    assert "23 more cases" in run(group(hits(0, 50)), confident=True).checks[0].advice.text
    assert run(group(hits(0, 73)), confident=True).status == "passed"
    assert stats.wilson(291 / 40, 291)[1] > 0.05 > stats.wilson(292 / 40, 292)[1]
    assert "about 4 repeats" in run(group(hits(3)), confident=True).checks[0].advice.text
    assert "too near the limit" in run(group(hits(6)), confident=True).checks[0].advice.text


@pytest.mark.parametrize(
    ("controls", "status"), [("....", "passed"), ("...w", "passed"), ("..ww", "failed"), (".w.!", "inconclusive")]
)
def test_a_floor_for_controls(controls, status):
    assert run(group(hits(0)), group(controls, kind="control"), min_controls=0.75).status == status
    assert run(group(hits(0)), min_controls=0.75).status == "inconclusive"


def test_a_set_of_a_few_families_is_too_small_however_many_cases_it_has():
    assert run(group(hits(0), family=lambda n: f"f{n % 6}")).status == "inconclusive"


def test_strict_needs_a_baseline():
    with pytest.raises(PivotError, match="--baseline"):
        run(group(hits(0)), strict=True)


def test_too_few_cases_are_named_before_an_unsure_one_that_would_not_settle_it():
    result = gate(report_of(group("?" + hits(0, 9)), group("." * 40, kind="control")))
    assert "too few cases" in result.checks[0].reason


def test_the_command_for_a_missing_locale_keeps_the_others():
    result = gate(report_of(group(hits(0))), GateSettings(arrangements=["es=separated"]))
    assert result.checks[-1].advice.command == "pivot run --locale th --locale es"
