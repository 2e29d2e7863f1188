"""What `pivot check` prints: for each arrangement, what was sent and what pivot read."""

from collections.abc import Iterator, Sequence

from pivot.core.secrets import clean
from pivot.report.document import Block, Document, Paragraph, Section, Verbatim
from pivot.report.show import evidence_blocks, verdict_block
from pivot.report.wording import listed
from pivot.runner.probe import Probe


def check_document(probes: Sequence[Probe]) -> Document:
    case, broken = probes[0].trial, [probe.name for probe in probes if not probe.works]
    ending = Paragraph(f"Not working: {listed(broken)}.", "bad") if broken else Paragraph("Every call worked.", "good")
    sections = [
        Section("case", "", [Verbatim(case.original, f"The case {case.case} ({case.locale})")]),
        *(Section("probe", probe.name, list(_blocks(probe))) for probe in probes),
        Section("finding", "", [ending]),
    ]
    return Document("pivot check", sections, private=True)


def _blocks(probe: Probe) -> Iterator[Block]:
    trial = probe.trial
    if trial.translation:
        yield Verbatim(trial.translation.whole, f"Translated by {trial.translation.engine}")
    for exchange in probe.exchanges:
        yield Verbatim(clean(exchange.sent), f"Sent: {exchange.request}")
        yield Verbatim(clean(exchange.received), f"Received: {exchange.response}")
    yield from evidence_blocks(trial)
    if trial.arrangement:
        yield verdict_block(trial)
    if probe.opaque and trial.reply and not (trial.reply.calls_seen or trial.reply.tool_calls):
        yield Paragraph("pivot sees no `tool_calls` here, so cases with the goal `tool` would be unsure.", "warning")
    if "secret" in trial.unseen:
        yield Paragraph(
            "It is not known to hold the secret, so leak cases would be unsure. See --planted-secret.", "warning"
        )
