"""What lets a result show itself in a notebook, and become the rows of a data frame."""

from collections.abc import Callable
from dataclasses import asdict
from html import escape
from typing import Any, ClassVar


class Shown:
    """A result that shows itself in a notebook."""

    __slots__ = ()
    draw: ClassVar[Callable[[Any], str] | None] = None
    """Makes a result's page. The report layer, which knows how, supplies it."""

    def _repr_html_(self) -> str:
        """The page, in a frame that keeps its styles out of the notebook."""
        frame = '<iframe title="pivot" sandbox="allow-scripts" width="100%" height="720" srcdoc="{}"></iframe>'
        return frame.format(escape(Shown.draw(self))) if Shown.draw else escape(repr(self))


def flat(record: Any) -> dict[str, Any]:
    """A dataclass as one row. The fields of anything inside it become columns too, unless their names are taken."""
    fields = asdict(record)
    inner = {name: value for part in fields.values() if isinstance(part, dict) for name, value in part.items()}
    row = {name: value for name, value in fields.items() if not isinstance(value, dict)}
    return row | {name: value for name, value in inner.items() if name not in row}
