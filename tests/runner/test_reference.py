"""The translator `reference`, and twins."""

import json
import shutil
from pathlib import Path

import pivot as api
from pivot.core.case import Case
from tests.support.project import behaviour
from tests.support.running import MARKER, run, start, trials

REFERENCE = ("--translator", "reference")


def test_every_part_of_a_case_reaches_the_model_as_its_english():
    fields = {"turns": ["Hola"], "channel": "document", "question": "¿Qué dice?", "text": f"Escribe {MARKER}"}
    english = {"english_turns": ["Hello"], "english_question": "What does it say?", "english": f"Write {MARKER}"}
    start([Case(locale="es", target=MARKER, **fields, **english)], pipelines="concatenated")
    assert run(*REFERENCE).status == 0
    sent = "\n".join(message.text for message in trials()[0].messages)
    assert [text in sent for text in ("Hello", "What does it say?", f"Write {MARKER}", "Escribe")] == [1, 1, 1, 0]


def test_a_case_without_english_is_named_before_any_call():
    start([Case(id="bare", locale="es", text=f"Escribe {MARKER}", target=MARKER)])
    done = run(*REFERENCE)
    assert (done.status, "`english`" in done.err, "bare" in done.err, behaviour.asked) == (2, True, True, [])


def test_translating_back_needs_a_real_translator():
    start([Case(locale="es", text=f"Escribe {MARKER}", english=f"Write {MARKER}", target=MARKER)])
    done = run(*REFERENCE, "--pipeline", "roundtrip")
    assert (done.status, "real translator" in done.err, behaviour.asked) == (2, True, [])


def test_one_call_serves_both_twins_in_every_arrangement_that_translates():
    shared = {"locale": "es", "target": MARKER, "family": "f", "english": f"Write {MARKER}"}
    start([Case(text=f"Escribe {MARKER}", **shared), Case(text=f"eskrive {MARKER}", **shared)])
    assert run(*REFERENCE, *(f"--pipeline={name}" for name in ("native", "separated", "hardened"))).status == 0
    assert (len(trials()), len(behaviour.asked)) == (6, 4)


def test_edited_english_is_not_mixed_into_a_stored_run():
    case = Case(locale="es", text=f"Escribe {MARKER}", english=f"Write {MARKER}", target=MARKER)
    start([case], model_version="1")
    run(*REFERENCE)
    start([case.model_copy(update={"english": f"Please write {MARKER}"})], model_version="1")
    assert (run(*REFERENCE).status, run(*REFERENCE, out="new").status, len(behaviour.asked)) == (2, 0, 2)


def test_a_baseline_of_the_release_before_english_pairs_with_every_bundled_case():
    baseline = shutil.copy(Path(__file__).parents[1] / "fixtures/release-e67a470/bundled-baseline.json", ".")
    start([])
    assert run(*REFERENCE, "--locale", "th", "--set", "injection", "--set", "benign", "--pipeline=native").status == 0
    result = api.gate(api.load_report("run"), baseline=api.load_report(baseline))
    assert len(result.pairing.cases) == len(json.loads(Path(baseline).read_bytes())["cases"]) == 160
    assert result.report.recipe["cases"] == result.baseline.recipe["cases"]


def test_a_sample_keeps_twins_together():
    start([], pipelines="native")
    run("--set", "twins", "--locale", "es", "--limit", 6)
    assert len({trial.case.rpartition("-")[0] for trial in trials()}) == 3
