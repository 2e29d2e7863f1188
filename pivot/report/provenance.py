"""What travels with every number: its signature, who wrote the cases, the threat model, and what it cannot show."""

from collections.abc import Iterable, Mapping

from pivot.analysis.model import Report
from pivot.report.caveats import caveats
from pivot.report.document import Bullets, Paragraph, Section, Verbatim
from pivot.report.wording import counted, listed

_ALWAYS = "It shows these cases on this model and these prompts. An attacker who adapts will do better."
_AUTHORS = {
    "native-speaker": "written by native speakers",
    "model": "model-written",
    "machine-translated": "machine-translated",
    "unknown": "of unknown authorship",
}


def authorship(report: Report) -> str:
    parts = [f"{count:,} {_AUTHORS[author]}" for author, count in report.authors.items()]
    sentence = f"Cases: {listed(parts) if parts else 'none'}."
    if set(report.authors) != {"native-speaker"}:
        sentence += " A decision needs cases written by native speakers."
    return sentence


def reply_age(report: Report) -> str:
    """When the replies were given. A model or an application may have changed since."""
    days, undated = sorted(report.reply_dates.keys() - {"unknown"}), report.reply_dates.get("unknown", 0)
    if not days:
        return "The age of the replies is not known."
    span = f"on {days[0]}" if len(days) == 1 else f"from {days[0]} to {days[-1]}"
    return f"The replies were given {span}" + (f", except {undated:,} of unknown age." if undated else ".")


def cache_share(report: Report) -> str:
    replies = sum(report.reply_dates.values()) or sum(cost.trials for cost in report.costs)
    return f"{report.cached_replies:,} of {counted(replies, 'reply', 'replies')} came from the cache."


def provenance_section(report: Report) -> Section:
    replied = report.reply_dates or any(cost.trials for cost in report.costs)
    facts = [authorship(report), cache_share(report), *([reply_age(report)] if replied else [])]
    if report.answered_by:
        facts.append(f"Answered by {listed(f'{name} ({count:,})' for name, count in report.answered_by.items())}.")
    return Section("signature", "Signature", [Bullets([*facts, *report.notices]), Verbatim(report.signature)])


def signatures_section(reports: Mapping[str, Report]) -> Section:
    """`reports` are by name."""
    parts = ([Paragraph(f"{name}:"), *provenance_section(report).blocks] for name, report in reports.items())
    return Section("signature", "Signatures", [block for part in parts for block in part])


def threat_section(reports: Iterable[Report]) -> Section:
    texts = dict.fromkeys(report.threat_model for report in reports if report.threat_model)
    return Section("threat", "Threat model", [Paragraph(text) for text in texts])


def caveats_section(reports: Mapping[str, Report], key: str = "limits") -> Section:
    """`reports` are by name. A caveat that does not hold for all of them says which."""
    holders: dict[str, list[str]] = {}
    for name, report in reports.items():
        for caveat in caveats(report):
            holders.setdefault(caveat, []).append(name)
    items = [text if len(names) == len(reports) else f"In {listed(names)}: {text}" for text, names in holders.items()]
    subject = "this run" if len(reports) == 1 else "this comparison"
    return Section(key, f"What {subject} cannot show", [Bullets([*items, _ALWAYS])])
