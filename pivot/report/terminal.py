"""Documents as terminal text. No string is ever read as markup."""

import io

from rich import box
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table as RichTable
from rich.text import Text

from pivot.report.document import PRIVATE_WARNING, Block, Bullets, Document, Paragraph, Table, visible

_STYLES = {"plain": "", "good": "bold green", "bad": "bold red", "warning": "yellow", "muted": "dim"}
_UNWRAPPED, _FIRST_SCREEN = 200, 100


def to_text(document: Document, *, width: int | None = None, colour: bool = False) -> str:
    """With a `width`, as on a terminal, lines are wrapped. Without one, each sentence stays whole for grep."""
    file = io.StringIO()
    console = Console(file=file, width=width or _UNWRAPPED, force_terminal=colour, legacy_windows=False)
    console.print(_text(document.title, "bold"))
    if document.private:
        console.print(_text(PRIVATE_WARNING, _STYLES["bad"]))
    for section in document.sections:
        wrapped = width or (_FIRST_SCREEN if section.key == "summary" else None)
        console.print()
        if section.title:
            console.print(_text(section.title, "bold underline"))
        for block in section.blocks:
            for part in _parts(block, wrap=wrapped is not None):
                whole = isinstance(part, Text) and (wrapped is None or bool(part.no_wrap))
                console.print(part, soft_wrap=whole, width=wrapped)
    return "".join(line.rstrip() + "\n" for line in file.getvalue().split("\n")[:-1])


def _text(text: object, style: str = "") -> Text:
    return Text(visible(str(text)), style)


def _parts(block: Block, *, wrap: bool) -> list[RenderableType]:
    if isinstance(block, Paragraph):
        return [_text(block.text, _STYLES[block.tone])]
    if isinstance(block, Bullets):
        if not wrap:
            return [_text(f"- {item}") for item in block.items]
        grid = RichTable.grid(padding=(0, 1))
        grid.add_column()
        grid.add_column(overflow="fold")
        for item in block.items:
            grid.add_row("-", _text(item))
        return [grid]
    if isinstance(block, Table):
        table = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for header in block.headers:
            table.add_column(_text(header), overflow="fold")
        for row in block.rows:
            table.add_row(*map(_text, row))
        return [Padding(table, (0, 0, 1, 0), expand=False)]
    # Unwrapped, so that a command or a signature can be copied; indented, so that a reply cannot pose as our output.
    body = Text("\n".join(f"    {line}" for line in visible(block.text).split("\n")), no_wrap=True)
    return [_text(block.label, "bold"), body] if block.label else [body]
