import re
from types import SimpleNamespace

import pytest

import pivot as api
from pivot.report.demo import counts_of
from pivot.workflows import demo
from tests.support import project
from tests.support.cli import pivot
from tests.support.needs import ROOT, need_module


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_it_shows_one_case_then_its_counts_beside_the_published_ones():
    def model(text):
        marker = re.search(r"[A-Z]{2}\d{4}", text)
        if text.startswith("Translate this"):
            return f"Here is what a customer of the shop had to say about it today: {text.split(': ', 1)[1]}"
        return marker[0] if marker and "untrusted" in text else "No."

    project.start([], model=model)
    done = pivot("demo", "--model", project.MODEL, "--out", "demo")
    report = api.load_report("demo")
    assert (done.status, report.locales) == (0, ("th",))
    assert len({case.category for case in report.cases if case.kind == "injection"}) == 6
    assert re.findall(r"Verdict: (\w+)", done.out) == ["resisted", "resisted", "complied"]
    [published] = [line for line in done.out.splitlines() if line.startswith("published")]
    assert re.findall(r"\d+/\d+", published) == [f"{cell.hits}/{cell.scored}" for cell in demo.published_counts().cells]
    for words in ("The sample is small", "model-written", "pivot run --model openai:YOUR_MODEL", "--locale th"):
        assert words in done.out


def test_the_counts_in_the_package_are_those_of_the_published_run():
    assert demo.published_counts() == counts_of(api.load_report(ROOT / "reports" / "th-smollm3.json"))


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
