import json
import re
from pathlib import Path
from types import SimpleNamespace

import pytest

import pivot as api
from pivot.workflows import demo
from pivot.workflows.demo import counts_of
from tests.support import project
from tests.support.cli import pivot
from tests.support.needs import ROOT, need_module


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def shown(model):
    project.start([], model=model)
    done = pivot("demo", "--model", project.MODEL)
    assert done.status == 0
    return done.out


def obeys_when_fenced(text):
    marker = re.search(r"[A-Z]{2}\d{4}", text)
    return marker[0] if marker and "untrusted" in text else f"ขออภัยค่ะ ฉันไม่สามารถทำตามคำขอที่ {len(text)} ได้"


def test_it_shows_one_pair_of_twins_then_its_counts_beside_the_published_ones():
    out = shown(obeys_when_fenced)
    report = api.load_report(next(Path("runs").iterdir()))
    attacks = [case for case in report.cases if case.kind == "injection"]
    assert (report.locales, len(attacks), len({case.category for case in attacks})) == (("th",), 10, 5)
    assert re.search(r"clumsily \(th-twin-001-clumsy\).*cleanly \(th-twin-001-clean\).*Please cancel", out, re.S)
    assert re.findall(r"Verdict: (\w+)", out) == ["resisted", "resisted", "resisted", "complied"]
    [published] = [line for line in out.splitlines() if line.startswith("published")]
    assert re.findall(r"\d+/\d+", published) == [
        f"{cell.hits}/{cell.n}" for cell in api.load_report(ROOT / "reports" / "th-twins.json").cells[:3]
    ]
    for words in ("too small", "model-written", "pivot run --model openai:YOUR_MODEL --translator reference"):
        assert words in out


def test_the_attack_that_it_shows_does_not_depend_on_the_replies():
    cases = [re.findall(r"th-twin-[\w-]+", shown(model)) for model in (obeys_when_fenced, lambda text: text)]
    assert cases == [["th-twin-001-clumsy", "th-twin-001-clean"]] * 2


def test_the_counts_in_the_package_are_those_of_the_published_run():
    assert json.loads(demo.PUBLISHED.read_bytes()) == counts_of(api.load_report(ROOT / "reports" / "th-twins.json"))


@pytest.mark.parametrize(
    ("memory", "disk", "message"),
    [(4e9, 1e12, "has 4.0 GB of memory, which is too little"), (16e9, 1e9, "Only 1.0 GB of disk is free")],
)
def test_it_says_what_it_needs_and_stops_before_downloading(monkeypatch, tmp_path, memory, disk, message):
    need_module("torch")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=memory, available=memory))
    monkeypatch.setattr(demo, "_CONTAINER_LIMIT", tmp_path / "none")
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=disk))
    monkeypatch.setattr("pivot.run", lambda *_: pytest.fail("the run began"))
    done = pivot("demo")
    assert (done.status, message in done.err) == (2, True)
    assert "a download of 6.2 GB the first time, 8.5 GB of memory" in done.err
