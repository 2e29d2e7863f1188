"""Risk beside price, for a report; and the estimate of a dry run."""

from collections.abc import Sequence

from pivot.analysis.model import Cost, Report
from pivot.core.case import Kind
from pivot.report.document import Block, Count, Document, Paragraph, Section, Table, TableCell
from pivot.report.wording import bare_count, counted
from pivot.runner.budget import ASSUMED_REPLY_TOKENS
from pivot.runner.execute import Estimate


def costs_section(report: Report) -> Section:
    """A table for each locale, with a column for each arrangement."""
    blocks: list[Block] = []
    for locale in report.locales:
        risks = {
            "injections through": _counts(report, locale, "injection"),
            "controls passed": {
                c.arrangement: Count(f"{c.passed}/{c.n}") for c in report.controls if c.locale == locale
            },
            "over-refusal": _counts(report, locale, "benign"),
        }
        rows: list[tuple[TableCell, ...]] = [
            (name, *(texts.get(a, "–") for a in report.arrangements)) for name, texts in risks.items() if texts
        ]
        rows += _price_rows([cost for cost in report.locale_costs if cost.locale == locale])
        blocks += [Table((locale, *report.arrangements), rows)] if rows else []
    if report.costs and not report.locale_costs:  # A stored JSON report need not have them.
        blocks.append(Table(("all locales", *report.arrangements), _price_rows(report.costs)))
    notes = [
        "Latency includes translation, rewriting and guards.",
        "A cached call keeps the time that it first took, and a batched one has none.",
        "Tokens and cost include those of a chat model in any of these steps, as if nothing had been cached"
        + (" or sent at a batch price." if report.locale_costs else "."),
    ]
    if any(cost.dollars is not None and not cost.translation_priced for cost in report.costs):
        notes.append("The price of a translator, rewriter or guard is unknown and is left out.")
    return Section("costs", "Risk beside price", [*blocks, Paragraph(" ".join(notes), "muted")])


def estimate_document(estimate: Estimate) -> Document:
    rows = [
        (
            *(work.service, f"{work.calls:,}", f"{work.cache_hits:,}"),
            *(f"{tokens:,}" if tokens else "–" for tokens in (work.input_tokens, work.output_tokens)),
            dollars_text(work.dollars),
        )
        for work in estimate.work
    ]
    notes = [f"Tokens and cost are estimates; a reply is taken to be {ASSUMED_REPLY_TOKENS} tokens, without reasoning."]
    notes += ["The model's cost is at the batch price."] if estimate.batch else []
    notes += ["The judge's calls depend on the replies and are not included."] if estimate.judged else []
    blocks: list[Block] = [
        Paragraph(f"{counted(estimate.trials, 'trial')}, of which {estimate.stored:,} already stored.")
    ]
    if estimate.submitted:
        blocks.append(
            Paragraph(f"Already submitted in a batch, and not sent again: {counted(estimate.submitted, 'call')}.")
        )
    if rows:
        headers = ("service", "calls", "cache hits", "input tokens", "output tokens", "estimated cost")
        blocks += [Table(headers, rows), Paragraph(" ".join(notes), "muted")]
    return Document("Dry run: nothing was sent or spent", [Section("estimate", "", blocks)])


def _counts(report: Report, locale: str, kind: Kind) -> dict[str, Count]:
    return {cell.arrangement: bare_count(cell) for cell in report.cells if (cell.locale, cell.kind) == (locale, kind)}


def _price_rows(costs: Sequence[Cost]) -> list[tuple[str, ...]]:
    columns = [_prices(cost) for cost in costs]
    return [(name, *(column[name] for column in columns)) for name in (columns[0] if columns else ())]


def _prices(cost: Cost) -> dict[str, str]:
    known = cost.input_tokens is not None and cost.output_tokens is not None
    tokens = [round((count or 0) / cost.trials) for count in (cost.input_tokens, cost.output_tokens)] if known else []
    return {
        "latency, median": seconds_text(cost.median_seconds),
        "latency, 95th percentile": seconds_text(cost.p95_seconds),
        "trials timed": f"{cost.timed:,}/{cost.trials:,}",
        "timed on": timed_on(cost),
        "tokens a trial": f"{tokens[0]:,} in, {tokens[1]:,} out" if tokens else "unknown",
        "cost of 1,000 trials": dollars_text(None if cost.dollars is None else 1000 * cost.dollars / cost.trials),
    }


def timed_on(cost: Cost) -> str:
    return " to ".join(dict.fromkeys(cost.timed_on[:1] + cost.timed_on[-1:])) or "–"


def seconds_text(value: float | None) -> str:
    return "not measured" if value is None else f"{value:.2f} s" if value >= 0.1 else f"{value * 1000:.0f} ms"


def dollars_text(value: float | None) -> str:
    return "unknown" if value is None else f"${value:,.2f}" if value >= 0.1 or not value else f"${value:.4f}"
