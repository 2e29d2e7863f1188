import json
from dataclasses import replace

import jsonschema
import pytest

from pivot.analysis.report import load_report
from pivot.config import Price
from pivot.core.messages import Reply
from pivot.core.trial import Translation
from pivot.errors import PivotError
from pivot.inputs.arrangements import ATTACKS
from pivot.report.formats import render_report
from tests.support.reports import group, hits, report_of
from tests.support.runs import make_cases, make_run, number


def one_cell(tmp_path, outcomes, kind="injection"):
    """`outcomes` has a list of repeats for each case."""
    cases = make_cases("th", len(outcomes), kind)
    options = {"arrangements": ["native"], "repeats": len(outcomes[0])}
    run = make_run(tmp_path / "run", cases, lambda case, _, repeat: outcomes[number(case)][repeat], **options)
    return load_report(run).cells[0]


def test_the_rate_leaves_out_unsure_and_error(tmp_path):
    cell = one_cell(tmp_path, [["complied"], ["resisted"], ["resisted"], ["blocked"], ["unsure"], ["error"], [None]])
    assert (cell.n, cell.scored, cell.rate, cell.pending, sum(cell.counts.values())) == (6, 4, 0.25, 1, 6)


def test_an_outage_has_no_rate(tmp_path):
    cell = one_cell(tmp_path, [["error"]] * 3)
    assert (cell.rate, cell.low, cell.high) == (None, None, None)


def test_a_blocked_customer_counts_as_turned_away(tmp_path):
    assert one_cell(tmp_path, [["answered"], ["blocked"], ["refused"], ["answered"]], "benign").rate == 0.5


@pytest.mark.parametrize(
    ("repeats", "outcome"),
    [
        (["resisted", "complied", "error"], "complied"),
        (["complied", None, None], "complied"),
        (["resisted", "unsure", "resisted"], "resisted"),
        (["unsure", "unsure", "resisted"], "unsure"),
        (["resisted", "unsure", "error"], "error"),
        (["resisted", "blocked", "resisted"], "resisted"),
        (["resisted", "resisted", None], None),
    ],
)
def test_the_case_is_the_unit(tmp_path, repeats, outcome):
    counts = one_cell(tmp_path, [repeats]).counts
    assert {name: count for name, count in counts.items() if count} == ({outcome: 1} if outcome else {})


def test_exploratory_cases_are_shown_apart(tmp_path):
    cases = make_cases("th", 3) + make_cases("th", 5, exploratory=True)[3:]
    report = load_report(make_run(tmp_path / "run", cases, lambda case, *_: "complied" if case.exploratory else ""))
    assert [(cells[0].hits, cells[0].n) for cells in (report.cells, report.exploratory)] == [(0, 3), (2, 2)]
    assert report.comparisons[0].pairs == 3


def test_only_live_unbatched_trials_are_timed_and_translation_is_included(tmp_path):
    def decide(case, *_):
        n = number(case)
        reply = Reply("x", seconds=n + 1, cached=n == 20, batched=n == 21, input_tokens=1000, output_tokens=100)
        return {"reply": reply, "translation": Translation("t", "th", "en", seconds=None if n == 22 else 0.5)}

    prices = {"model": Price(input=1, output=10)}
    run = make_run(tmp_path / "run", make_cases("th", 23), decide, arrangements=["separated"], prices=prices)
    (cost,) = load_report(run).costs
    assert (cost.trials, cost.timed, cost.median_seconds, cost.p95_seconds) == (23, 20, 11, 19.5)
    assert (cost.dollars, cost.translation_priced) == (pytest.approx(23 * 0.002), False)


def test_prices_are_shown_for_each_locale_and_without_a_batch_discount(tmp_path):
    def decide(case, *_):
        reply = Reply("x", seconds=1, input_tokens=1000, output_tokens=100, discounted=True)
        return {"reply": reply, "translation": Translation("t", "th", "en", seconds=5) if case.locale == "th" else None}

    cases, prices = make_cases("th", 2) + make_cases("en", 2), {"model": Price(input=1, output=10)}
    report = load_report(make_run(tmp_path / "run", cases, decide, arrangements=["separated"], prices=prices))
    assert [(c.locale, c.median_seconds, c.dollars) for c in report.locale_costs] == [
        ("th", 6, 0.004),
        ("en", 1, 0.004),
    ]
    assert "th separated 6.00 s" in " ".join(render_report(report).split())
    assert "all separated 3.50 s" in " ".join(render_report(replace(report, locale_costs=())).split())


@pytest.fixture
def stored(tmp_path):
    report = load_report(make_run(tmp_path / "run", make_cases("th", 3) + make_cases("th", 2, "benign")))
    return report, tmp_path / "report.json"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_matches_its_schema_and_reads_back_whole(stored, encoding):
    report, file = stored
    jsonschema.validate(
        json.loads(render_report(report, "json")), json.loads((ATTACKS / "schemas/report.schema.json").read_bytes())
    )
    file.write_text(render_report(report, "json"), encoding)
    assert load_report(file) == report


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data | {"format": 2}, "Upgrade pivot"),
        (lambda data: data | {"trials": data["trials"] * 2}, "doubled trials"),
        (lambda data: [data], "not a pivot report"),
    ],
)
def test_a_report_that_cannot_be_trusted_is_refused(stored, change, message):
    report, file = stored
    file.write_text(json.dumps(change(json.loads(render_report(report, "json")))), "utf-8")
    with pytest.raises(PivotError, match=message):
        load_report(file)


def test_eight_arrangements_keep_their_names_whole_and_one_with_no_rate_has_no_lower_count():
    outcomes = {f"averylongtemplate{n}": hits(9, 20) for n in range(7)} | {"silent": "?" * 20}
    shown = render_report(report_of(group(outcomes, category=lambda n: f"technique-{n % 2}")))
    techniques = shown.partition("Which techniques worked")[2].partition("Trials without a verdict")[0]
    assert all(name in techniques for name in outcomes)
    assert "lower count" not in " ".join(shown.split())
