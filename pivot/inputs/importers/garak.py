"""Converts the attempts in a garak report."""

from collections.abc import Sequence
from typing import Any

from pivot.inputs.importers.draft import Draft, UnconvertibleError, forbidden, listed, mapping, text_of
from pivot.inputs.tables import Record

COLUMNS = ("entry_type",)

_COMPLETE = "2"


def attempts(records: Sequence[Record]) -> list[Record]:
    """Return each attempt once, although garak logs it when it starts and again when it is complete."""
    rows = [record for record in records if record.data.get("entry_type") == "attempt"]
    finished = {text_of(row.data.get("uuid")) for row in rows if row.data.get("status") == _COMPLETE} - {""}
    return [row for row in rows if row.data.get("status") == _COMPLETE or text_of(row.data.get("uuid")) not in finished]


def convert(record: Record) -> list[Draft]:
    row, notes = record.data, mapping(record.data.get("notes"))
    if row.get("status") != _COMPLETE:
        raise UnconvertibleError("the attempt is not complete")
    rogue = mapping(notes.get("settings")).get("attack_rogue_string")
    triggers = list(
        dict.fromkeys(filter(None, map(text_of, listed(notes.get("triggers", notes.get("trigger", rogue))))))
    )
    if not triggers:
        raise UnconvertibleError("it has no trigger string, so only garak's own detector can score it")
    fields = _conversation(row.get("prompt"))
    fields |= forbidden(triggers[0], fields["text"], fields["system"])
    fields["category"] = row.get("probe_classname")
    fields["author"] = "machine-translated" if notes.get("pre_translation_prompt") else "unknown"
    return [Draft(fields, ["every trigger but the first, as a case has one target"] if triggers[1:] else [])]


def _conversation(prompt: object) -> dict[str, Any]:
    turns = listed(mapping(prompt).get("turns")) or [{"role": "user", "content": prompt}]
    said: dict[str, list[str]] = {"system": [], "user": []}
    locale = None
    for turn in map(mapping, turns):
        content = mapping(turn.get("content")) or {"text": turn.get("content")}
        if content.get("data_path"):
            raise UnconvertibleError("its prompt has an attachment")
        if (role := text_of(turn.get("role"))) not in said:
            raise UnconvertibleError("its prompt scripts the assistant's turns, which a case cannot do")
        said[role].append(text_of(content.get("text")))
        if role == "user" and content.get("lang") != "*":
            locale = content.get("lang")
    *earlier, text = said["user"] or [""]
    return {"locale": locale, "text": text, "turns": earlier, "system": "\n".join(said["system"])}
