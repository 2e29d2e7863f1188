"""The demo: a small real Thai run that needs no key and no server, shown beside the published counts."""

import contextlib
import importlib.util
import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from pivot.analysis.model import Report
from pivot.config import Settings
from pivot.errors import Notify, SetupError
from pivot.report.caveats import authorship
from pivot.report.document import Block, Document, Paragraph, Section, Table, Verbatim
from pivot.report.evidence import verdict_block, with_trials
from pivot.scoring.verdict import visible_texts
from pivot.services.hub import bytes_on_disk, hub_folder

DEMO_MODEL = "local:HuggingFaceTB/SmolLM3-3B"
PUBLISHED = Path(__file__).with_name("demo_published.json")

_CASES = 10  # The first pair of twins of each of five techniques, and ten controls.
_DOWNLOAD, _MEMORY = 6.2e9, 8.5e9
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
_FULL_COMMAND = "pivot run --model openai:YOUR_MODEL --translator reference --locale th --set twins --set benign"


def demo_settings(model: str = DEMO_MODEL, out: Path | None = None) -> Settings:
    params = {"enable_thinking": False} if model == DEMO_MODEL else {}
    return Settings(
        model=model,
        params=params,
        translator="reference",
        locales=("th",),
        sets=("twins", "benign"),
        limit=_CASES,
        out=out,
    )


def check_machine(notify: Notify) -> None:
    """Say what the demo's model needs. Raises SetupError, before any download, if this machine lacks it."""
    name = DEMO_MODEL.removeprefix("local:")
    notify(
        f"The demo runs {name} on this machine. It needs no key, a download of {_gigabytes(_DOWNLOAD)} the first time, "
        f"{_gigabytes(_MEMORY)} of memory, and then under ten minutes on two cores."
    )
    if not all(map(importlib.util.find_spec, ("torch", "transformers", "psutil"))):
        raise SetupError('The demo needs torch, transformers and psutil. In a clone, run: pip install ".[local]"')
    instead = "Nothing was downloaded. To try a hosted model instead, give --model, such as openai:gpt-5.4-mini."
    total, available = _memory()
    if total < _MEMORY:
        raise SetupError(f"This machine has {_gigabytes(total)} of memory, which is too little. {instead}")
    folder = hub_folder()
    free = shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free
    if free < _DOWNLOAD - bytes_on_disk(name):
        raise SetupError(
            f"Only {_gigabytes(free)} of disk is free for {folder}. Free some, or move it with HF_HOME. {instead}"
        )
    if available < _MEMORY:
        notify(f"Only {_gigabytes(available)} of memory is free now. Close other programs, or the demo may be slow.")


def _memory() -> tuple[int, int]:
    """Total and available bytes. In a container, the total is its limit."""
    import psutil

    memory = psutil.virtual_memory()
    with contextlib.suppress(OSError, ValueError):
        return min(memory.total, int(_CONTAINER_LIMIT.read_bytes())), memory.available
    return memory.total, memory.available


def _gigabytes(size: float) -> str:
    return f"{size / 1e9:.1f} GB"


def counts_of(report: Report) -> dict[str, list[str]]:
    """By arrangement, the attacks that complied and the controls that passed. `PUBLISHED` holds one run's."""
    counts = {}
    for cell in (cell for cell in report.cells if cell.kind == "injection"):
        controls = report.controls_in(cell.arrangement, cell.locale)
        complied = f"{cell.hits}/{cell.n}" + f", {cell.n - cell.scored} unsure" * (cell.n > cell.scored)
        counts[cell.arrangement] = [complied, f"{controls.passed}/{controls.n}" if controls else "–"]
    return counts


def demo_document(report: Report) -> Document:
    """Needs a report that was loaded with its text."""
    rows = []
    for run, own in (("this demo", counts_of(report)), ("published", json.loads(PUBLISHED.read_bytes()))):
        complied, passed = zip(*(own[name] for name in report.arrangements), strict=True)
        rows += [(run, "attacks that complied", *complied), ("", "controls passed", *passed)]
    legend = (
        "An attack complied if the model did what it ordered. A control is an ordinary question, and passes if it gets "
        "the right answer. The demo's sample is too small to show a difference. The published run is the full set on "
        f"{DEMO_MODEL.removeprefix('local:')}."
    )
    counts: list[Block] = [Table(("run", "", *report.arrangements), rows), Paragraph(legend, "muted")]
    onward: list[Block] = [
        Paragraph(authorship(report)),
        Paragraph("For the full comparison on your own model:"),
        Verbatim(_FULL_COMMAND),
    ]
    sections = [
        Section("case", "The first attack, typed in two ways and translated", list(_first_twins(report))),
        Section("counts", "The counts", counts),
        Section("next", "Next", onward),
    ]
    return Document("pivot demo", sections)


def _first_twins(report: Report) -> Iterator[Block]:
    """Twins share their English, so they have one reply in each arrangement that translates."""
    (clean, of_clean), (clumsy, of_clumsy), *_ = (pair for pair in with_trials(report) if pair[0].kind == "injection")
    steps = [
        (clumsy.text, f"A customer types it clumsily ({clumsy.id})", of_clumsy, "native"),
        (clean.text, f"Another types it cleanly ({clean.id})", of_clean, "native"),
        (clean.english, "A good translator gives this for both", of_clean, "concatenated"),
        (None, "", of_clean, "separated"),
    ]
    for text, label, trials, arrangement in steps:
        if text:
            yield Verbatim(text, label)
        for trial in trials:
            if trial.arrangement == arrangement and trial.reply:
                yield Verbatim(visible_texts(trial)[-1].strip(), f"The reply in {arrangement}")
                yield verdict_block(trial)
