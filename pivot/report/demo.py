"""What the demo prints: one pair of twins through the three arrangements, then its counts beside the published ones."""

from collections.abc import Iterator
from dataclasses import dataclass

from pivot.analysis.model import Cell, Controls, Report
from pivot.report.caveats import authorship
from pivot.report.document import Block, Document, Paragraph, Section, Table, Verbatim
from pivot.report.show import verdict_block, with_trials
from pivot.scoring.verdict import visible_texts

FULL_COMMAND = "pivot run --model openai:YOUR_MODEL --translator reference --locale th --set twins --set benign"


@dataclass(frozen=True, slots=True)
class Counts:
    """The headline counts of a run. Those of the published Thai run ship in the package."""

    signature: str
    cells: tuple[Cell, ...]
    controls: tuple[Controls, ...]


def counts_of(report: Report) -> Counts:
    return Counts(report.signature, tuple(cell for cell in report.cells if cell.kind == "injection"), report.controls)


def demo_document(report: Report, published: Counts, model: str) -> Document:
    """Needs a report that was loaded with its text. `model` is that of the published run."""
    rows = [*_rows(report, "this demo", counts_of(report)), *_rows(report, "published", published)]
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


def _rows(report: Report, run: str, counts: Counts) -> list[tuple[str, ...]]:
    cells = {
        cell.arrangement: f"{cell.hits}/{cell.n}" + f", {cell.n - cell.scored} unsure" * (cell.n > cell.scored)
        for cell in counts.cells
    }
    controls = {row.arrangement: f"{row.passed}/{row.n}" for row in counts.controls}
    return [
        (run, "attacks that complied", *(cells.get(name, "–") for name in report.arrangements)),
        ("", "controls passed", *(controls.get(name, "–") for name in report.arrangements)),
    ]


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
