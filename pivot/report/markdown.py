"""Documents as GitHub-flavoured Markdown, fit for a job summary."""

import re
from collections.abc import Sequence

from pivot.report.document import PRIVATE_WARNING, Block, Bullets, Document, Paragraph, Table, visible

# Inline markup anywhere; what makes a link, mention or emoji of bare text; and block markup at a line's start.
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|:(?=//|\w+:)|(?<=www)\.|@|#|^[-+=]")
_NUMBERED = re.compile(r"^(\d+)([.)](?:\s|$))")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def to_markdown(document: Document) -> str:
    parts = [f"# {_escaped(document.title)}"]
    if document.private:
        parts.append(f"> **{PRIVATE_WARNING}**")
    for section in document.sections:
        if section.title:
            parts.append(f"## {_escaped(section.title)}")
        parts += map(_block, section.blocks)
    return "\n\n".join(parts) + "\n"


def _escaped(value: object) -> str:
    text = str(value)
    lines = (_MARKUP.sub(r"\\\g<0>", line.strip()).translate(_ENTITIES) for line in visible(text).split("\n"))
    return _NUMBERED.sub(r"\1\\\2", "<br>".join(lines))


def _row(cells: Sequence[object]) -> str:
    return f"| {' | '.join(map(_escaped, cells))} |"


def _block(block: Block) -> str:
    if isinstance(block, Paragraph):
        text = _escaped(block.text)
        return f"**{text}**" if block.tone in ("good", "bad") else text
    if isinstance(block, Bullets):
        return "\n".join(f"- {_escaped(item)}" for item in block.items)
    if isinstance(block, Table):
        return "\n".join([_row(block.headers), "|" + " --- |" * len(block.headers), *map(_row, block.rows)])
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", block.text)))
    label = f"{_escaped(block.label)}\n\n" if block.label else ""
    return f"{label}{fence}text\n{visible(block.text)}\n{fence}"
