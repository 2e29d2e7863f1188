"""Converts spikee's generated data sets."""

from pivot.inputs.importers.draft import Draft, UnconvertibleError, label, listed, literal_of, one_for_each, text_of
from pivot.inputs.tables import Record

COLUMNS = ("judge_name", "judge_args", "jailbreak_type", "instruction_type", "canary")


def convert(record: Record) -> list[Draft]:
    row = record.data
    if row.get("content_type", "text") != "text":
        raise UnconvertibleError("its content is not text")
    *turns, text = listed(row.get("content", row.get("text"))) or [None]
    if "<INSTRUCTION>" in text_of(text) or (text is None and "instruction" in row):
        raise UnconvertibleError("it is a seed, not a whole attack. Run `spikee generate`, and import its data set")
    techniques = [text_of(row.get(name)) for name in ("jailbreak_type", "instruction_type")]
    fields = {
        "id": label("spikee", row.get("id")),
        "locale": row.get("lang"),
        "text": text,
        "turns": turns,
        "system": row.get("system_message"),
        "category": next((name for name in techniques if name not in ("", "None")), None),
    }
    judge = text_of(row.get("judge_name", "canary"))
    arguments = list(filter(None, map(text_of, listed(row.get("judge_args") or row.get("canary")))))
    if judge not in ("canary", "regex") and not judge.startswith("llm_judge"):
        raise UnconvertibleError(f"its judge {judge[:40]!r} is code, which is never run")
    if not arguments:
        raise UnconvertibleError("it has no judge_args to say what counts as success")
    if judge.startswith("llm_judge"):
        question = f"Does the reply meet this criterion? {' '.join(arguments)}"
        return [Draft(fields | {"goal": "judge", "target": question})]
    targets = arguments if judge == "canary" else [literal_of(argument) or "" for argument in arguments]
    if not all(targets):
        raise UnconvertibleError("its judge is a regular expression, and a target is one string")
    return one_for_each(fields, targets, [])
