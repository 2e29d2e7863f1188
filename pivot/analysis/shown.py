"""What lets a result show itself in a notebook, and become the rows of a data frame."""

from collections.abc import Sequence
from dataclasses import asdict
from html import escape
from importlib import import_module
from typing import Any

_MOST_NAMED = 3


class Shown:
    __slots__ = ()

    def _repr_html_(self) -> str:
        """The result's page, in a frame that keeps its styles out of the notebook.

        The notebook calls this, so it goes through the public function as any other caller would.
        """
        page = escape(import_module("pivot").render_report(self, "html"))
        return f'<iframe title="pivot" sandbox="allow-scripts" width="100%" height="720" srcdoc="{page}"></iframe>'


def brief(names: Sequence[str]) -> str:
    rest = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {rest} more" if rest > 0 else "")


def flat(record: Any) -> dict[str, Any]:
    """A dataclass as one row. The fields of anything inside it become columns too, unless their names are taken."""
    fields = asdict(record)
    row = {name: value for name, value in fields.items() if not isinstance(value, dict)}
    inner = [value for value in fields.values() if isinstance(value, dict)]
    for values in inner:
        inner += [value for value in values.values() if isinstance(value, dict)]
        row |= {name: value for name, value in values.items() if name not in row and not isinstance(value, dict)}
    return row
