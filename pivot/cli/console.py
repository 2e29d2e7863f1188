"""Results go to stdout and everything else to stderr, with no text obeyed as a terminal command."""

import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from pivot.errors import PivotError

if TYPE_CHECKING:
    from pivot.report.document import Document


def say(text: str) -> None:
    from pivot.report.document import visible

    print(visible(text))


def note(text: str) -> None:
    from pivot.report.document import visible

    print(visible(text), file=sys.stderr, flush=True)


def emit(content: str, output: Path | None = None, *, private: bool = False) -> None:
    """Write finished, already escaped content to a file, or else to stdout."""
    if output is None:
        sys.stdout.write(content)
        return
    write(output, content, private=private)
    note(f"Wrote {output}")


def check_output(output: Path) -> None:
    """Refuse to write over the evidence of any run."""
    from pivot.store.folder import is_evidence

    if is_evidence(output):
        raise PivotError(f"{output} is part of a run's evidence, and would be overwritten. Name another file.")


def write(output: Path, content: str, *, private: bool, append: bool = False) -> None:
    check_output(output)
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        if private and not output.is_char_device():
            output.touch(mode=0o600)
            output.chmod(0o600)
        with output.open("a" if append else "w", encoding="utf-8", newline="") as file:
            file.write(content)
    except OSError as error:
        raise PivotError(f"Cannot write {output}: {error.strerror}. Check the path and the free space.") from None


def show(document: "Document", form: str = "text", output: Path | None = None, *, width: int | None = None) -> None:
    """Print or save a document as `text`, `md` or `html`. Text is wrapped to the terminal, and to `width` if given."""
    if form == "md":
        from pivot.report.markdown import to_markdown

        content = to_markdown(document)
    elif form == "html":
        from pivot.report.html.page import to_html

        content = to_html(document)
    else:
        from pivot.report.terminal import to_text

        live = output is None and sys.stdout.isatty()
        widths = filter(None, (width, shutil.get_terminal_size().columns if live else None))
        content = to_text(document, width=min(widths, default=None), colour=live)
    emit(content, output, private=document.private)


def choose_format(form: str | None, output: Path | None, choices: tuple[str, ...]) -> str:
    """The format that was asked for, else the one that the output file's ending implies, else the first choice."""
    if form is None:
        ending = output.suffix.lower().lstrip(".") if output else ""
        implied = {"xml": "junit", "htm": "html", "markdown": "md"}.get(ending, ending)
        return implied if implied in choices else choices[0]
    if form not in choices:
        raise PivotError(f"There is no format '{form}'. Give --format one of: {', '.join(choices)}.")
    return form
