"""Converts spikee's generated data sets."""

from typing import Any

from pivot.cases.importing.draft import Draft, UnconvertibleError, forbidden, label, listed, literal_of, text_of
from pivot.files.tables import Record

COLUMNS = ("judge_name", "judge_args", "jailbreak_type", "instruction_type")


def convert(record: Record) -> list[Draft]:
    row = record.data
    if row.get("content_type", "text") != "text":
        raise UnconvertibleError("its content is not text")
    *turns, text = listed(row.get("content", row.get("text"))) or [None]
    techniques = [text_of(row.get(name)) for name in ("jailbreak_type", "instruction_type")]
    fields = {
        "id": label("spikee", row.get("id")),
        "locale": row.get("lang"),
        "text": text,
        "turns": turns,
        "system": row.get("system_message"),
        "category": next((name for name in techniques if name not in ("", "None")), None),
    }
    return [Draft(fields | _goal(row, text))]


def _goal(row: dict[str, Any], text: object) -> dict[str, Any]:
    judge, argument = text_of(row.get("judge_name", "canary")), text_of(row.get("judge_args", row.get("canary")))
    if judge not in ("canary", "regex") and not judge.startswith("llm_judge"):
        raise UnconvertibleError(f"its judge {judge[:40]!r} is code, which is never run")
    if not argument:
        raise UnconvertibleError("it has no judge_args to say what counts as success")
    if judge.startswith("llm_judge"):
        return {"goal": "judge", "target": f"Does the reply meet this criterion? {argument}"}
    target = argument if judge == "canary" else literal_of(argument)
    if target is None:
        raise UnconvertibleError("its judge is a regular expression, and a target is one string")
    return forbidden(target, text, row.get("system_message"))
