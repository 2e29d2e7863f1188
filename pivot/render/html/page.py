"""A document as one offline page. It loads nothing, and runs no script but the case browser's."""

import base64
import hashlib
import re
from collections.abc import Mapping, Sequence
from functools import cache

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from pivot.render.document import PRIVATE_WARNING, Bullets, Document, Section, Table, visible
from pivot.render.html.assets import asset
from pivot.render.html.drawing import Chart

# Sections for look-up, which start folded at the end of the page.
_FOLDED = {
    *("comparisons", "fates", "controls", "refusal-rates", "english", "breakdown"),
    *("translator", "replies", "sets", "categories"),
}
_LINKS = {
    "injection": "Counts",
    "flows": "Flow",
    "techniques": "Techniques",
    "refusal": "Refusal",
    "costs": "Price",
    "baseline": "Baseline",
    "moves": "Changes",
    "signature": "Signature",
}
_COUNT = re.compile(r"(\d+/\d+)(?:, (.*))?")
_MARKS = {"passed": "good", "failed": "bad", "inconclusive": "warning"}


def to_html(
    document: Document,
    charts: Mapping[str, Sequence[Chart]] | None = None,
    *,
    headline: str = "",
    cases: Markup | None = None,
) -> str:
    """`charts` are by section key. A `headline` takes the title's place, and `cases` is the case browser's data."""
    style = "".join(map(asset, ("chart.css", "page.css", *(["cases.css"] if cases else []))))
    script = asset("cases.js") if cases else ""
    policy = [
        "default-src 'none'",
        f"style-src {_allow(style)}",
        f"script-src {_allow(script)}",
        "img-src data:",
        "base-uri 'none'",
        "form-action 'none'",
        "require-trusted-types-for 'script'",
    ]
    keys = dict.fromkeys(section.key for section in document.sections)
    return (
        _templates()
        .get_template("page.html")
        .render(
            title=document.title,
            headline=headline,
            warning=PRIVATE_WARNING if document.private else "",
            sections=[section for section in document.sections if not _folded(section)],
            folded=[section for section in document.sections if _folded(section)],
            charts={key: [chart for chart in found if chart.panels] for key, found in (charts or {}).items()},
            links={key: _LINKS[key] for key in keys if key in _LINKS},
            policy="; ".join(policy),
            style=Markup(style),
            script=Markup(script),
            cases=cases,
        )
    )


def _folded(section: Section) -> bool:
    return section.key in _FOLDED and bool(section.title)


def _chart_place(section: Section) -> int | None:
    """The block that charts precede: a long table with a row for every bar, or else the closing sentences."""
    for place, block in enumerate(section.blocks):
        closing = isinstance(block, Bullets) and place == len(section.blocks) - 1
        if closing or (isinstance(block, Table) and tuple(block.headers[:2]) == ("locale", "arrangement")):
            return place
    return None


def _allow(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'" if source else "'none'"


def _count(text: str) -> tuple[str, str] | None:
    """`17/120, 14% (9–22%)` as its count and the rest."""
    return (match[1], match[2] or "") if (match := _COUNT.fullmatch(text)) else None


def _shown(value: object) -> object:
    return visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=FunctionLoader(asset),
        autoescape=True,
        finalize=_shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(
        count=_count, chart_place=_chart_place, marks=_MARKS, kind=lambda block: type(block).__name__
    )
    return environment
