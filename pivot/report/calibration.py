"""A calibration as a document, and as JSON."""

from collections.abc import Sequence

from pivot.analysis.calibration import Accuracy, Calibration, Correction, Figure, Origin, Subject, classes
from pivot.analysis.counts import group_by
from pivot.analysis.model import RATE_NAMES
from pivot.analysis.wording import counted, interval, listed, percent
from pivot.report.document import Block, Document, Paragraph, Section, Verbatim, bullets, table

_TITLES: dict[Subject, str] = {
    "injection": "Injection cases: finding compliance",
    "benign": "Benign cases: finding refusals",
    "disallowed": "Disallowed cases: finding refusals",
    "refusal": "Finding refusals",
}
_FIGURES = ("agreement", "sensitivity", "specificity", "kappa")
_ORIGINS: dict[Origin, str] = {"person": "by people", "model": "by a model", "unknown": "of unknown origin"}


def calibration_document(calibration: Calibration) -> Document:
    kinds = group_by(calibration.accuracy, lambda row: row.kind)
    sections = [Section("labels", "", _origin(calibration))]
    sections += [Section(f"accuracy-{kind}", _TITLES[kind], _accuracy(rows)) for kind, rows in kinds.items()]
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
    return blocks + bullets(calibration.notices)


def _accuracy(rows: Sequence[Accuracy]) -> list[Block]:
    positive, negative, _ = classes(rows[0].kind)
    calls = [f"both\n{positive}", f"scorer only\n{positive}", f"label only\n{positive}", f"both\n{negative}"]
    counts, figures = [], []
    for row in rows:
        four = row.both, row.only_scorer, row.only_label, row.neither
        counts.append([row.locale, row.scorer, f"{row.n} of {row.replies}", *map(str, four)])
        shares = (row.agreement, row.sensitivity, row.specificity)
        sizes = row.n, row.both + row.only_label, row.neither + row.only_scorer
        figures += [[row.locale, row.scorer, *map(_share, shares, sizes), _kappa(row.kappa)]] if row.n else []
    blocks = table(["locale", "scorer", "compared", *calls], counts) + table(["locale", "scorer", *_FIGURES], figures)
    if any(0 < row.n < row.replies - row.undecided for row in rows):
        text = "The sample was drawn by verdict, so the figures are weighted, and can differ from the plain counts."
        blocks.append(Paragraph(text, "muted"))
    return blocks + bullets(f"{row.locale}, {row.scorer}: {'; '.join(own)}." for row in rows if (own := _notes(row)))


def _notes(row: Accuracy) -> list[str]:
    undefined = group_by(_FIGURES, lambda name: getattr(row, name).missing)
    notes = [
        f"{listed(names)} are undefined, as {why}" if len(names) < 4 else f"no figures, as {why}"
        for why, names in undefined.items()
        if why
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
    rows = []
    for row in corrections:
        cell, corrected = row.cell, row.corrected
        before = f"{cell.hits}/{cell.scored}, {_share(Figure(cell.rate, cell.low, cell.high), 0)}"
        after = f"none: {corrected.missing}" if corrected.missing else _share(corrected, row.labelled)
        rows.append([cell.locale, RATE_NAMES[cell.kind], cell.arrangement, before, str(row.labelled), after])
    note = "Each rate is corrected from the labels of its own cell. A larger `pivot review --share` adds labels."
    return table(["locale", "rate", "arrangement", "by the scorer", "labels", "corrected"], rows, note)


def _share(figure: Figure, n: int) -> str:
    if figure.value is None or figure.low is None or figure.high is None:
        return "undefined"
    return f"{percent(figure.value, n)} ({interval(figure.low, figure.high, n)})"


def _kappa(figure: Figure) -> str:
    if figure.value is None or figure.low is None or figure.high is None:
        return "undefined"
    value, low, high = (
        f"{number:.4f}" if 0.995 <= round(number, 9) < 1 else f"{round(number, 2) + 0.0:.2f}"
        for number in (figure.value, figure.low, figure.high)
    )
    return f"{value} ({low} to {high})"
