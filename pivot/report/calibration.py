"""A calibration as a document, and as JSON."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict

from pivot.analysis import wording
from pivot.analysis.calibration import Accuracy, Calibration, Correction, Figure, Origin, Subject, classes
from pivot.analysis.model import RATE_NAMES
from pivot.analysis.wording import counted, listed
from pivot.report.document import Block, Bullets, Document, Paragraph, Section, Table, Verbatim
from pivot.report.writers import to_json

_TITLES: dict[Subject, str] = {
    "injection": "Injection cases: finding compliance",
    "benign": "Benign cases: finding refusals",
    "disallowed": "Disallowed cases: finding refusals",
    "refusal": "Finding refusals",
}
_ORIGINS: dict[Origin, str] = {"person": "by people", "model": "by a model", "unknown": "of unknown origin"}


def calibration_json(calibration: Calibration) -> str:
    return to_json(asdict(calibration))


def calibration_document(calibration: Calibration) -> Document:
    kinds: dict[Subject, list[Accuracy]] = defaultdict(list)
    for row in calibration.accuracy:
        kinds[row.kind].append(row)
    sections = [Section("labels", "", _origin(calibration))]
    sections += [Section(f"accuracy-{kind}", _TITLES[kind], _accuracy(rows)) for kind, rows in kinds.items()]
    if calibration.corrections:
        sections.append(Section("corrected", "Corrected rates", _corrections(calibration.corrections)))
    sections.append(Section("signature", "", [Verbatim(calibration.signature, "Signature")]))
    return Document("The scorer against labels", sections)


def _origin(calibration: Calibration) -> list[Block]:
    counts = calibration.labelled_by
    parts = (f"{counted(counts[origin], 'label')} {words}" for origin, words in _ORIGINS.items() if origin in counts)
    blocks: list[Block] = [Paragraph(f"{listed(parts)}. Intervals are 95%.")]
    if "model" in counts:
        text = "Agreement with model-labelled replies is not a check by people: both can be wrong in the same way."
        blocks.append(Paragraph(text, "warning"))
    return [*blocks, Bullets(calibration.notices)] if calibration.notices else blocks


def _accuracy(rows: Sequence[Accuracy]) -> list[Block]:
    positive, negative, _ = classes(rows[0].kind)
    headers = ["locale", "scorer", "compared", f"both\n{positive}", f"scorer only\n{positive}"]
    counts = [
        [row.locale, row.scorer, f"{row.n} of {row.replies}"]
        + [str(count) for count in (row.both, row.only_scorer, row.only_label, row.neither)]
        for row in rows
    ]
    figures = [
        [
            row.locale,
            row.scorer,
            _share(row.agreement, row.n),
            _share(row.sensitivity, row.both + row.only_label),
            _share(row.specificity, row.neither + row.only_scorer),
            _kappa(row.kappa),
        ]
        for row in rows
        if row.n
    ]
    blocks: list[Block] = [Table([*headers, f"label only\n{positive}", f"both\n{negative}"], counts)]
    if figures:
        blocks.append(Table(["locale", "scorer", "agreement", "sensitivity", "specificity", "kappa"], figures))
    if any(0 < row.n < row.replies - row.undecided for row in rows):
        text = "The sample was drawn by verdict, so the figures are weighted, and can differ from the plain counts."
        blocks.append(Paragraph(text, "muted"))
    notes = [f"{row.locale}, {row.scorer}: {'; '.join(found)}." for row in rows if (found := _notes(row))]
    return [*blocks, Bullets(notes)] if notes else blocks


def _notes(row: Accuracy) -> list[str]:
    undefined: dict[str, list[str]] = defaultdict(list)
    for name in ("agreement", "sensitivity", "specificity", "kappa"):
        if reason := getattr(row, name).missing:
            undefined[reason].append(name)
    notes = [
        f"{listed(names)} are undefined, as {why}" if len(names) < 4 else f"no figures, as {why}"
        for why, names in undefined.items()
    ]
    if row.unsure:
        parts = [f"{count} labelled {label}" for label, count in row.unsure_labels.items() if count]
        unread = row.unsure - sum(row.unsure_labels.values())
        parts += [f"{unread} not labelled"] if unread else []
        notes.append(f"left out, the scorer was unsure of {counted(row.unsure, 'reply', 'replies')} ({listed(parts)})")
    if row.undecided:
        notes.append(f"left out, the labeller was unsure of {counted(row.undecided, 'reply', 'replies')}")
    if row.unreached and row.agreement.value is not None:
        notes.append(f"strata with no label hold {counted(row.unreached, 'reply', 'replies')}, which widens intervals")
    return notes


def _corrections(corrections: Sequence[Correction]) -> list[Block]:
    rows = [
        [
            row.cell.locale,
            RATE_NAMES[row.cell.kind],
            row.cell.arrangement,
            f"{row.cell.hits}/{row.cell.scored}, " + _share(Figure(row.cell.rate, row.cell.low, row.cell.high), 0),
            str(row.labelled),
            f"none: {row.corrected.missing}" if row.corrected.missing else _share(row.corrected, row.labelled),
        ]
        for row in corrections
    ]
    text = "Each rate is corrected from the labels of its own cell. A larger `pivot review --share` adds labels."
    return [Table(["locale", "rate", "arrangement", "by the scorer", "labels", "corrected"], rows), Paragraph(text)]


def _share(figure: Figure, n: int) -> str:
    if figure.value is None or figure.low is None or figure.high is None:
        return "undefined"
    return f"{wording.percent(figure.value, n)} ({wording.interval(figure.low, figure.high, n)})"


def _kappa(figure: Figure) -> str:
    if figure.value is None or figure.low is None or figure.high is None:
        return "undefined"
    value, low, high = (
        f"{number:.4f}" if 0.995 <= round(number, 9) < 1 else f"{round(number, 2) + 0.0:.2f}"
        for number in (figure.value, figure.low, figure.high)
    )
    return f"{value} ({low} to {high})"
