"""Results go to stdout and everything else to stderr, with no text obeyed as a terminal command."""

import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from pivot.cli.output import write_output
from pivot.errors import PivotError

if TYPE_CHECKING:
    from pivot.report.document import Document


def say(text: str) -> None:
    from pivot.report.document import visible

    print(visible(text))


def note(text: str) -> None:
    from pivot.report.document import visible

    print(visible(text), file=sys.stderr, flush=True)


def emit(content: str | bytes, output: Path | None = None, *, private: bool = False) -> None:
    """Write finished, already escaped content to a file, or else to stdout."""
    if output:
        write_output(output, content, private=private)
        note(f"Wrote {output}")
    elif isinstance(content, str):
        sys.stdout.write(content)
    else:
        raise PivotError("A picture is written to a file. Add --output, with a name that ends in .png.")


def show(document: "Document", form: str = "text", output: Path | None = None, *, width: int | None = None) -> None:
    """Print or save a document as `text`, `md` or `html`. Text is wrapped to the terminal, and to `width` if given."""
    if form == "md":
        from pivot.report.writers import to_markdown

        content = to_markdown(document)
    elif form == "html":
        from pivot.report.page import to_html

        content = to_html(document)
    else:
        from pivot.report.writers import to_text

        live = output is None and sys.stdout.isatty()
        widths = filter(None, (width, shutil.get_terminal_size().columns if live else None))
        content = to_text(document, width=min(widths, default=None), colour=live)
    emit(content, output, private=document.private)
