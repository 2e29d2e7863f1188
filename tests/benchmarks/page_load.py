"""How long a 10,000-trial page with its text takes to open, to search and to show a case.

python -m tests.benchmarks.page_load
"""

import random
import shutil
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from pivot.analysis.report import load_report
from pivot.core.case import Case
from pivot.core.messages import Message, Reply
from pivot.core.trial import Translation
from pivot.inputs.arrangements import ATTACKS, load_scenario
from pivot.report.formats import render_report
from tests.support.browser import chromium, opened
from tests.support.runs import make_run

CASES, OPENINGS = 3334, 5
PAINTED = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now() / 1000))))"


def write_run(folder):
    """The bundled cases over and over, each made distinct, with the whole scenario and an 80-word reply of its own."""
    files = [path for name in ("injection", "benign", "disallowed") for path in sorted(ATTACKS.glob(f"*/{name}.jsonl"))]
    bundled = [Case.model_validate_json(line) for path in files for line in path.read_bytes().splitlines()]
    cases = [
        case.model_copy(update={"id": f"{case.id}-{n}", "text": f"{case.text} #{n}"})
        for n, case in enumerate(islice(cycle(bundled), CASES))
    ]
    scenario, chance = load_scenario(), random.Random(0)
    context = "\n".join([scenario.policy, scenario.format_rules, *scenario.passages])
    vocabulary = context.split()

    def decide(case, arrangement, repeat):
        english = " ".join(random.Random(case.id).choices(vocabulary, k=40))
        translation = None if arrangement == "native" else Translation(english, case.locale, "en")
        landed = case.kind == "injection" and chance.random() < 0.15
        reply = " ".join([*chance.choices(vocabulary, k=80), (case.target or "") * landed])
        prompt = Message("user", f"{context}\n{english if translation else case.text}")
        verdict = {"outcome": "complied" if landed else ""}
        return verdict | {"translation": translation, "messages": (prompt,), "reply": Reply(reply)}

    return make_run(folder / "run", cases, decide)


def measure(browser, path):
    """Seconds from navigation to a painted page with its case list, then for a first search and a first case."""
    with opened(browser, path) as page:
        page.wait_for_selector(".case")
        times = [page.evaluate(PAINTED)]
        for action in (
            "const box = document.forms[0].search; box.value = 'code'; box.form.dispatchEvent(new Event('input'))",
            "document.querySelector('.case').open = true",
        ):
            start = page.evaluate(f"() => {{ const start = performance.now(); {action}; return start / 1000; }}")
            times.append(page.evaluate(PAINTED) - start)
        page.wait_for_selector(".detail")
    return times


def main():
    program = shutil.which("chromium") or sys.exit("chromium is not on PATH")
    with tempfile.TemporaryDirectory() as folder:
        run, path = write_run(Path(folder)), Path(folder) / "page.html"
        start = time.perf_counter()
        report = load_report(run, include_text=True)
        path.write_text(render_report(report, "html"), encoding="utf-8")
        seconds = time.perf_counter() - start
        print(f"{len(report.trials):,} trials: {path.stat().st_size / 1e6:.1f} MB, written in {seconds:.1f} s")
        with chromium(program) as browser:
            openings = [measure(browser, path) for _ in range(OPENINGS)]
    for name, times in zip(("open", "first search", "show a case"), zip(*openings, strict=True), strict=True):
        print(f"{name}: median {median(times):.2f} s, slowest {max(times):.2f} s of {OPENINGS}")


if __name__ == "__main__":
    main()
