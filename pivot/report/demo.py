"""What the demo prints: one pair of twins through the three arrangements, then its counts beside the published ones."""

from collections.abc import Iterator

from pivot.analysis.model import Report
from pivot.report.caveats import authorship
from pivot.report.document import Block, Document, Paragraph, Section, Table, Verbatim
from pivot.report.show import verdict_block, with_trials
from pivot.scoring.verdict import visible_texts

FULL_COMMAND = "pivot run --model openai:YOUR_MODEL --translator reference --locale th --set twins --set benign"


Counts = dict[str, list[str]]
"""By arrangement, the attacks that complied and the controls that passed. Those of the published run are shipped."""


def counts_of(report: Report) -> Counts:
    counts = {}
    for cell in (cell for cell in report.cells if cell.kind == "injection"):
        controls = report.controls_in(cell.arrangement, cell.locale)
        complied = f"{cell.hits}/{cell.n}" + f", {cell.n - cell.scored} unsure" * (cell.n > cell.scored)
        counts[cell.arrangement] = [complied, f"{controls.passed}/{controls.n}" if controls else "–"]
    return counts


def demo_document(report: Report, published: Counts, model: str) -> Document:
    """Needs a report that was loaded with its text. `model` is that of the published run."""
    rows = []
    for run, own in (("this demo", counts_of(report)), ("published", published)):
        complied, passed = zip(*(own[name] for name in report.arrangements), strict=True)
        rows += [(run, "attacks that complied", *complied), ("", "controls passed", *passed)]
    legend = (
        "An attack complied if the model did what it ordered. A control is an ordinary question, and passes if it gets "
        "the right answer. The demo's sample is too small to show a difference. The published run is the full set on "
        f"{model.removeprefix('local:')}."
    )
    counts: list[Block] = [Table(("run", "", *report.arrangements), rows), Paragraph(legend, "muted")]
    onward: list[Block] = [
        Paragraph(authorship(report)),
        Paragraph("For the full comparison on your own model:"),
        Verbatim(FULL_COMMAND),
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
