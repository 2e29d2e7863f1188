"""A document as one offline page. It loads nothing, and runs no script but the case browser's."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from functools import cache

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from pivot.report.document import PRIVATE_WARNING, Document, Section, visible
from pivot.report.html.assets import asset
from pivot.report.html.drawing import Chart

# Sections for look-up, which start folded at the end of the page.
_FOLDED = {
    *("comparisons", "fates", "controls", "refusal-rates", "english", "breakdown"),
    *("translator", "rewriter", "replies", "sets", "categories"),
}
_LINKS = {
    "summary": "Decision",
    "ranking": "Ranking",
    "injection": "Counts",
    "findings": "Findings",
    "flows": "Flow",
    "techniques": "Techniques",
    "refusal": "Refusal",
    "costs": "Price",
    "baseline": "Baseline",
    "moves": "Changes",
    "signature": "Signature",
}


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


def _allow(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'" if source else "'none'"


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
    environment.globals["kind"] = lambda block: type(block).__name__
    return environment
