"""What travels with every number: its signature, who wrote the cases, and how much came from the cache."""

from pivot.analysis.model import Report
from pivot.analysis.wording import counted, listed
from pivot.render.document import Bullets, Section, Verbatim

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


def provenance_section(report: Report) -> Section:
    replies = sum(cost.trials for cost in report.costs)
    facts = [
        authorship(report),
        f"{report.cached_replies:,} of {counted(replies, 'reply', 'replies')} came from the cache.",
    ]
    if report.answered_by:
        facts.append(f"Answered by {listed(f'{name} ({count:,})' for name, count in report.answered_by.items())}.")
    return Section("signature", "Signature", [Bullets([*facts, *report.notices]), Verbatim(report.signature)])
