"""Writes text, Markdown, JSON, JUnit and CSV. No string is ever read as markup, and no cell becomes a formula."""

import csv
import io
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple
from urllib.parse import quote
from xml.etree import ElementTree

from pydantic_core import to_jsonable_python
from rich import box
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table as RichTable
from rich.text import Text

from pivot.inputs.workbook import defuse
from pivot.report.document import PRIVATE_WARNING, Block, Bullets, Document, Link, Paragraph, Table, visible

WIDTH = 100
Mark = Literal["failure", "error", "skipped"]

_STYLES = {"plain": "", "good": "bold green", "bad": "bold red", "warning": "yellow", "muted": "dim"}
_UNWRAPPED = 200
_LONGEST_NAME = 20  # A first column up to this wide is never wrapped.
_TOTALS = {"failure": "failures", "error": "errors", "skipped": "skipped"}
# Inline markup anywhere; what makes a link, mention or emoji of bare text; and block markup at a line's start.
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|:(?=//|\w+:)|(?<=www)\.|@|#|^[-+=]")
_NUMBERED = re.compile(r"^(\d+)([.)](?:\s|$))")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


class Entry(NamedTuple):
    """One testcase. Without a `mark` it passed."""

    suite: str
    name: str
    mark: Mark | None
    message: str
    detail: str = ""


def to_text(document: Document, *, width: int | None = None, colour: bool = False) -> str:
    """With a `width`, as on a terminal, lines are wrapped. Without one, each sentence stays whole for grep."""
    file = io.StringIO()
    console = Console(file=file, width=width or _UNWRAPPED, force_terminal=colour, legacy_windows=False)
    console.print(_text(document.title, "bold"))
    if document.private:
        console.print(_text(PRIVATE_WARNING, _STYLES["bad"]))
    if document.headline:
        console.print(_text(document.headline, "bold"), width=width or WIDTH)
    spaced = False
    for section in document.sections:
        wrapped = width or (WIDTH if section.key in ("summary", "techniques") else None)
        if (section.title or not document.headline) and not spaced:
            console.print()
        if section.title:
            console.print(_text(section.title, "bold underline"))
        for block in section.blocks:
            for part in _parts(block, wrap=wrapped is not None):
                whole = isinstance(part, Text) and (wrapped is None or bool(part.no_wrap))
                console.print(part, soft_wrap=whole, width=wrapped)
        spaced = isinstance(section.blocks[-1], Table)
    return "".join(line.rstrip() + "\n" for line in file.getvalue().split("\n")[:-1])


def _text(text: object, style: str = "") -> Text:
    return Text(visible(str(text)), style)


def _parts(block: Block, *, wrap: bool) -> list[RenderableType]:
    if isinstance(block, Paragraph):
        return [_text(block.text, _STYLES[block.tone])]
    if isinstance(block, Link):
        return [_text(f"{block.text}: {block.file}")]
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
        short = all(len(str(row[0])) <= _LONGEST_NAME for row in block.rows)
        for number, header in enumerate(block.headers):
            table.add_column(_text(header), overflow="fold", no_wrap=short and not number)
        for row in block.rows:
            table.add_row(*map(_text, row))
        return [Padding(table, (0, 0, 1, 0), expand=False)]
    # Unwrapped, so that a command or a signature can be copied; indented, so that a reply cannot pose as our output.
    body = Text("\n".join(f"    {line}" for line in visible(block.text).split("\n")), no_wrap=True)
    return [_text(block.label, "bold"), body] if block.label else [body]


def to_markdown(document: Document) -> str:
    parts = [f"# {_escaped(document.title)}"]
    if document.private:
        parts.append(f"> **{PRIVATE_WARNING}**")
    if document.headline:
        parts.append(f"**{_escaped(document.headline)}**")
    for section in document.sections:
        if section.title:
            parts.append(f"## {_escaped(section.title)}")
        parts += map(_block, section.blocks)
    return "\n\n".join(parts) + "\n"


def _escaped(value: object) -> str:
    text = str(value)
    lines = (_MARKUP.sub(r"\\\g<0>", line.strip()).translate(_ENTITIES) for line in visible(text).split("\n"))
    return _NUMBERED.sub(r"\1\\\2", "<br>".join(lines))


def _block(block: Block) -> str:
    if isinstance(block, Paragraph):
        text = _escaped(block.text)
        return f"**{text}**" if block.tone in ("good", "bad") else text
    if isinstance(block, Link):
        return f"[{_escaped(block.text)}]({quote(block.file)})"
    if isinstance(block, Bullets):
        return "\n".join(f"- {_escaped(item)}" for item in block.items)
    if isinstance(block, Table):
        head, *rows = (f"| {' | '.join(map(_escaped, row))} |" for row in (block.headers, *block.rows))
        return "\n".join([head, "|" + " --- |" * len(block.headers), *rows])
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", block.text)))
    label = f"{_escaped(block.label)}\n\n" if block.label else ""
    return f"{label}{fence}text\n{visible(block.text)}\n{fence}"


def to_json(data: Mapping[str, object]) -> str:
    """Each trial and case has one line, so that a changed baseline diffs well."""
    parts = []
    for name, value in data.items():
        text = json.dumps(value, indent=1, default=to_jsonable_python) if name not in ("trials", "cases") else ""
        if not text and isinstance(value, list):
            text = "[\n" + ",\n".join(f" {json.dumps(row)}" for row in value) + "\n]"
        parts.append(f'"{name}": {text}')
    return "{\n " + ",\n".join(parts).replace("\n", "\n ") + "\n}\n"


def to_csv(rows: Iterable[Iterable[object]]) -> str:
    def cell(value: object) -> object:
        if isinstance(value, str):
            return defuse(visible(value))
        return str(value).lower() if isinstance(value, bool) else value

    file = io.StringIO()
    csv.writer(file, lineterminator="\n").writerows(map(cell, row) for row in rows)
    return file.getvalue()


def to_junit(title: str, entries: Iterable[Entry], properties: Mapping[str, str]) -> str:
    """A testsuite for each `suite`, each with the `properties`."""
    suites: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        suites[entry.suite].append(entry)
    root = ElementTree.Element("testsuites", _totals(title, [entry for rows in suites.values() for entry in rows]))
    for name, rows in suites.items():
        suite = ElementTree.SubElement(root, "testsuite", _totals(name, rows))
        holder = ElementTree.SubElement(suite, "properties")
        for key, value in properties.items():
            ElementTree.SubElement(holder, "property", name=visible(key), value=visible(value))
        for row in rows:
            case = ElementTree.SubElement(suite, "testcase", classname=visible(name), name=visible(row.name))
            body = ElementTree.SubElement(case, row.mark or "system-out")
            body.text = visible(f"{row.message}\n{row.detail}".strip())
            if row.mark:
                body.set("message", visible(row.message))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def _totals(name: str, entries: Sequence[Entry]) -> dict[str, str]:
    marks = Counter[str | None](entry.mark for entry in entries)
    return {"name": visible(name), "tests": str(len(entries))} | {to: str(marks[mark]) for mark, to in _TOTALS.items()}
