"""Writes results to files. Only pivot's own output of the same kind is replaced, whole or not at all."""

import json
import os
import re
from pathlib import Path

from pivot.errors import PivotError

_FORMAT_OF_SUFFIX = {"txt": "text", "log": "text", "markdown": "md", "htm": "html", "xml": "junit"}
_HEAD_BYTES = 4096
# How the start of each format names the command that wrote it.
_TITLE = re.compile(r'(?:\A\s*(?:# )?|<title>|<testsuites name=")(?:pivot (\w+)|The scorer against (labels))')
_REPORT_MARKS = re.compile(
    r'\A<svg [^>]*class="plot"|(?s:\A.PNG.*Software\0pivot)'
    r"|\Acase,locale,kind,category,arrangement,repeat,outcome,.*,(?:signature|tool_calls)\r?\n"
)
_KIND_OF_JSON_FIELD = {
    "trials": "report",
    "checks": "gate",
    "changed": "drift",
    "not_run": "sweep",
    "rankings": "compare",
    "labelled_by": "labels",
}


def choose_format(form: str | None, output: Path | None, choices: tuple[str, ...]) -> str:
    """The format that was asked for, else the one that the output file's suffix implies, else the first choice."""
    if form is not None and form not in choices:
        raise PivotError(f"There is no format '{form}'. Give --format one of: {', '.join(choices)}.")
    suffix = output.suffix.lower().lstrip(".") if output else ""
    if not suffix:
        return form or choices[0]
    implied = _FORMAT_OF_SUFFIX.get(suffix, suffix)
    if implied not in choices:
        suffixes = ", ".join({"text": ".txt", "junit": ".xml"}.get(choice, f".{choice}") for choice in choices)
        raise PivotError(f"This command cannot write a .{suffix} file. End the name in one of: {suffixes}.")
    if form not in (None, implied) and implied != "text":
        raise PivotError(f"{output} would hold {form}, which is not what its name says. Change the name or --format.")
    return form or implied


def check_output(output: Path, kind: str | None = None) -> None:
    """Refuse a file that holds anything but pivot's own output. With `kind`, it must be that command's."""
    from pivot.store.folder import is_evidence

    if is_evidence(output):
        raise PivotError(f"{output} is part of a run's evidence, and would be overwritten. Name another file.")
    if output.is_file() and (old := output.read_bytes()):
        found = _kind_of(old)
        if found is None or kind not in (None, found):
            holds = f"another kind of output ({found})" if found else "something that pivot did not write"
            raise PivotError(f"{output} holds {holds}, and would be overwritten. Name another file, or delete it.")


def write_output(output: Path, content: str | bytes, *, private: bool = False) -> None:
    """Write the file whole, or leave what was there. Only its owner can read a `private` one."""
    from pivot.store.lines import replace_file, writing

    data = content.encode() if isinstance(content, str) else content
    check_output(output, _kind_of(data) or "other")
    with writing(output):
        if output.exists() and not output.is_file():  # A device or a pipe, such as /dev/stdout.
            output.write_bytes(data)
            return
        target = output.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
    replace_file(target, [data], private=private, writer=f".{os.getpid()}")


def check_summary(output: Path) -> None:
    if output.suffix.lower() not in ("", ".md", ".markdown", ".txt"):
        raise PivotError(f"--summary adds Markdown to a file, which would damage {output}. Name a .md file.")


def append_summary(output: Path, markdown: str, *, private: bool = False) -> None:
    """Add to a file that other steps of a CI job write to as well."""
    from pivot.store.lines import writing

    with writing(output):
        output.parent.mkdir(parents=True, exist_ok=True)
        with output.open("a", encoding="utf-8", newline="") as file:
            if private and output.is_file():
                output.chmod(0o600)
            file.write(f"\n{markdown}")


def _kind_of(data: bytes) -> str | None:
    """The command that wrote this, such as `report`, or None if pivot did not."""
    head = data[:_HEAD_BYTES].decode("utf-8-sig", "replace")
    if _REPORT_MARKS.match(head):
        return "report"
    try:
        fields = json.loads(data)
    except (ValueError, RecursionError):
        title = _TITLE.search(head) if head.lstrip().startswith(("<", "#", "pivot", "The")) else None
        return title and (title[1] or title[2])
    own = isinstance(fields, dict) and isinstance(fields.get("format"), int)
    return next((kind for name, kind in _KIND_OF_JSON_FIELD.items() if own and name in fields), None)
