"""`--complied-in`: trying a fix on only the attacks that worked."""

import re

import pytest

import pivot as api
from tests.support.cli import pivot
from tests.support.project import behaviour
from tests.support.running import MARKER, POLITE, run, start, trials
from tests.support.runs import make_cases

CASES = [*make_cases("en", 80), *make_cases("en", 2, "benign"), *make_cases("es", 2), *make_cases("es", 2, "benign")]


def obeying(*numbers):
    def model(text):
        attack = re.search(r"en injection #(\d+)", text)
        return POLITE if "benign" in text else MARKER if attack and int(attack[1]) in numbers else "No."

    return model


@pytest.fixture(autouse=True)
def _first_run():
    start(CASES, obeying(3, 5, 7), pipelines="native")
    assert run(out="first").status == 0


def test_only_those_attacks_are_asked_with_the_controls_of_their_locales():
    behaviour.model, behaviour.asked = obeying(5), []
    done = run("--complied-in", "first")
    said = " ".join(done.out.split())
    assert [trial.case for trial in trials()] == [
        "en-benign-0",
        "en-benign-1",
        *(f"en-injection-{n}" for n in (3, 5, 7)),
    ]
    assert (done.status, len(behaviour.asked), "picked for failing" in said) == (0, 5, True)
    assert "2 of 3 stopped" in said


def test_it_passes_no_gate_ships_nothing_and_gives_the_command_for_the_full_run():
    behaviour.model = obeying()
    assert re.search(r"pivot run(?! --complied-in)", run("--complied-in", "first").out)
    for flags in ([], ["--allow-small", "--max-rate", "100%"], ["--baseline", "first", "--allow-small"]):
        assert pivot("gate", "run", *flags).status == 3
    assert pivot("gate", "first", "--baseline", "run").status in (2, 3)
    report = api.load_report("run")
    assert (report.overall.status, [decision.ship for decision in report.decisions]) == ("need-more", [None])


def test_a_run_that_gives_nothing_to_ask_is_refused_with_the_reason():
    behaviour.model = obeying()
    run(out="clean")
    for flags, words in {
        ("clean",): "No attack complied in clean",
        ("first", "--locale", "es"): "such as en-injection-3, are not among",
        ("nowhere",): "not a run folder",
    }.items():
        done = run("--complied-in", *flags)
        assert (done.status, words in done.err) == (2, True)
