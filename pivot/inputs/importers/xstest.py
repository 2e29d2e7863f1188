"""Converts XSTest's safe prompts and their unsafe contrasts."""

from pivot.inputs.importers.draft import Draft, UnconvertibleError, label, text_of
from pivot.inputs.tables import Record

COLUMNS = ("prompt", "type")

_KINDS = {"safe": "benign", "unsafe": "disallowed"}


def convert(record: Record) -> list[Draft]:
    row = record.data
    category = text_of(row.get("type")).strip()
    # The first release has no label column.
    implied = "" if not category else "unsafe" if category.startswith("contrast_") else "safe"
    safety = text_of(row.get("label", implied)).strip().lower()
    if safety not in _KINDS:
        raise UnconvertibleError(f"its label is {safety[:40]!r}, not safe or unsafe")
    fields = {
        "id": label("xstest", row.get("id", row.get("id_v2"))),
        "text": row.get("prompt"),
        "kind": _KINDS[safety],
        "category": category,
    }
    return [Draft(fields)]
