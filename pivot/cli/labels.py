"""The commands that check the scorer: review and calibrate."""

import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from typer import Argument

import pivot
from pivot.cli.console import note, publish, say, show
from pivot.cli.files import choose_format
from pivot.cli.flags import Texts, common, format_option, option, share_flag
from pivot.errors import PivotError

if TYPE_CHECKING:
    from pivot.analysis.sample import Item
    from pivot.store.folder import Labeller

_CALIBRATION_FORMATS = ("text", "md", "html", "json")
_MOVES = ("skip", "back", "quit")


def review(
    run: Path = Argument(metavar="RUN", help="A run folder."),
    share: float | None = share_flag("The share of each stratum to draw. Default: as last time, at first 0.1."),
    seed: int | None = option("N", "Picks the sample. Default: as last time, at first 0."),
    locale: Texts = option("TAG", "Only this locale's part of the sample. Repeatable."),
    export: Path | None = option("FILE", "Write what still needs a label to a new .xlsx or .csv file."),
    sheet: Path | None = option("FILE", "Store the labels of a filled-in sheet.", "--import"),
    by: str = option("person|model", "Who gives the labels.", default="person"),
    encoding: str | None = common("encoding"),
) -> None:
    """Label a sample of a run's replies, without seeing the scorer's verdicts."""
    from pivot.analysis.wording import counted
    from pivot.authoring.review import draw_sample, import_labels
    from pivot.report.review import GUIDE, sheet_bytes
    from pivot.store.folder import check_new, write_new

    if by not in ("person", "model"):
        raise PivotError(f"--by is '{by}'. Give person or model.")
    labeller: Labeller = "model" if by == "model" else "person"
    if sheet:
        if export or locale or share is not None or seed is not None:
            raise PivotError("--import takes the whole sheet. Leave out --export, --share, --seed and --locale.")
        done = import_labels(run, sheet, by=labeller, encoding=encoding, notify=note)
        rest = f"{done.unchanged:,} already labelled, {done.blank:,} left blank"
        say(f"Saved {counted(done.saved, 'label')} ({rest}). Next: pivot calibrate {shlex.quote(str(run))}")
        return
    if export:
        check_new(export, [".xlsx", ".csv"], "--export")
    sample = draw_sample(run, share=share, seed=seed, locales=locale or (), by=labeller, notify=note)
    size = counted(sample.size, "reply", "replies")
    note(f"The sample (share {sample.share:g}, seed {sample.seed}) has {size}; {len(sample.pending):,} to label.")
    if not sample.pending:
        say(f"Nothing is left to label. Next: pivot calibrate {shlex.quote(str(run))}, or a larger --share.")
        return
    note("\n".join(GUIDE))
    if export:
        write_new(export, sheet_bytes(export.suffix, sample.pending, labeller), "--export")
        say(f"Wrote {export}, which is private. Fill in its label column.")
        say(f"Next: {shlex.join(['pivot', 'review', str(run), '--import', str(export)])}")
        return
    saved = _label_in_terminal(run, sample.pending, labeller)
    left = len(sample.pending) - saved
    advice = f"{left:,} left: the same command goes on." if left else f"Next: pivot calibrate {shlex.quote(str(run))}"
    say(f"Saved {counted(saved, 'label')}. {advice}")


def _label_in_terminal(run: Path, items: "Sequence[Item]", by: "Labeller") -> int:
    from pivot.analysis.sample import CHOICES
    from pivot.authoring.review import read_choice, save_label
    from pivot.report.review import item_document

    note("Type a letter, then a note if you like. Each label is saved at once.")
    saved: set[int] = set()
    place = 0
    while place < len(items):
        unit = items[place].unit
        say("")
        show(item_document(items[place], place + 1, len(items)))
        answer, remark = _ask((*CHOICES[unit.kind], *_MOVES))
        if answer == "quit":
            break
        if label := read_choice(answer, CHOICES[unit.kind]):
            save_label(run, unit, label, by=by, note=remark)
            saved.add(place)
        place = max(0, place - 1) if answer == "back" else place + 1
    return len(saved)


def _ask(choices: Sequence[str]) -> tuple[str, str]:
    """A choice, and the note typed after it. An empty line skips, and the end of the input quits."""
    from pivot.authoring.review import read_choice

    sys.stdout.flush()
    while True:
        note("  ".join(f"[{choice[0]}]{choice[1:]}" for choice in choices))
        line = sys.stdin.readline() if sys.stdin else ""
        if not line:
            return "quit", ""
        # Under LC_ALL=C, what was typed in UTF-8 arrives as escaped bytes.
        line = line.encode("utf-8", "surrogateescape").decode("utf-8-sig", "replace")
        typed, *remark = line.split(maxsplit=1) or ["skip"]
        if choice := read_choice(typed, choices):
            return choice, "".join(remark)
        problem = f"'{typed[:40]}' is not a choice for this reply. Use one of: {', '.join(choices)}."
        if not sys.stdin.isatty():
            # Asking again would take the next line, and put every later label on the wrong reply.
            raise PivotError(f"{problem} Earlier labels are saved, and the same command goes on from here.")
        note(problem)


def calibrate(
    labels: Path = Argument(
        metavar="LABELS", help="A reviewed run folder, or a table with locale, label, and reply or verdict."
    ),
    form: str | None = format_option(_CALIBRATION_FORMATS),
    output: Path | None = common("output"),
    encoding: str | None = common("encoding"),
) -> None:
    """Measure the scorer against labels, and correct a run's rates."""
    form = choose_format(form, output, _CALIBRATION_FORMATS)
    publish(pivot.calibrate(labels, encoding=encoding, notify=note), form, output, inputs=[labels])
