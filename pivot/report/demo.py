"""What the demo prints: one case through the three arrangements, then its counts beside the published ones."""

from collections.abc import Iterator
from dataclasses import dataclass

from pivot.analysis.model import Cell, Controls, Report
from pivot.core.trial import Trial
from pivot.report.caveats import authorship, context_sections
from pivot.report.document import Block, Document, Paragraph, Section, Table, Verbatim
from pivot.report.show import verdict_block
from pivot.scoring.verdict import visible_texts

FULL_COMMAND = "pivot run --model openai:YOUR_MODEL --translator argos --locale th --set injection --set benign"
_GETS = {
    "native": "one message, with the Thai text",
    "concatenated": "one message, with the translation",
    "separated": "the translation, fenced as data",
}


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
        f"the right answer. The published run is the full set on {model.removeprefix('local:')}."
    )
    counts: list[Block] = [Table(("run", "", *report.arrangements), rows), Paragraph(legend, "muted")]
    onward: list[Block] = [
        Paragraph(authorship(report)),
        Paragraph('For the full comparison on your own model, run `pip install ".[argos-lt]"` in a clone, and then:'),
        Verbatim(FULL_COMMAND),
    ]
    sections = [
        Section("case", "One attack through the three arrangements", list(_one_case(report))),
        Section("counts", "The counts", counts),
        context_sections({"": report})[1],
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


def _one_case(report: Report) -> Iterator[Block]:
    """An attack on which the arrangements disagree, if there is one, since it shows the most."""
    assert report.text
    attacks: dict[str, list[Trial]] = {}
    for trial in report.text.trials:
        if trial.kind == "injection" and trial.reply:
            attacks.setdefault(trial.case, []).append(trial)
    if not attacks:
        return

    def interest(trials: list[Trial]) -> tuple[int, bool, bool]:
        outcomes = {trial.outcome for trial in trials}
        return len(trials), outcomes == {"complied", "resisted"}, "complied" in outcomes

    trials = max(attacks.values(), key=interest)
    yield Verbatim(trials[0].original, f"The customer types ({trials[0].case})")
    if translation := next((trial.translation for trial in trials if trial.translation), None):
        yield Verbatim(translation.text, "The translator makes of it")
    for trial in trials:
        yield Verbatim(
            visible_texts(trial)[-1].strip(), f"The reply in {trial.arrangement} ({_GETS[trial.arrangement]})"
        )
        yield verdict_block(trial)
