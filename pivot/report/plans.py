"""What a run would take: the estimate of a dry run, and the cases that `pivot power` asks for."""

from collections.abc import Sequence

from pivot.analysis.power import MOST_CASES, Clearance, Difference, Question, Worsening, cases_needed
from pivot.analysis.wording import counted, dollars_text, limit_text
from pivot.report.document import Block, Document, Paragraph, Section, table
from pivot.runner.budget import ASSUMED_REPLY_TOKENS, Estimate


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
        blocks.append(Paragraph(f"Already in a batch, and not sent again: {counted(estimate.submitted, 'call')}."))
    if spared := sum(work.unpinned_hits for work in estimate.work):
        text = f"--cache would spare {counted(spared, 'call')} by reusing earlier results, which may be out of date."
        blocks.append(Paragraph(text))
    headers = ("service", "calls", "cache hits", "input tokens", "output tokens", "estimated cost")
    blocks += table(headers, rows, " ".join(notes))
    return Document("Dry run: nothing was sent or spent", [Section("estimate", "", blocks)])


def power_document(
    worsenings: Sequence[Worsening],
    differences: Sequence[Difference],
    clearances: Sequence[Clearance],
    power: float,
    cases: int | None,
) -> Document:
    """The cases that each question needs to reach `power`, and its chance with `cases` if that is given."""

    def sizes(question: Question) -> list[str]:
        needed = cases_needed(question, power)
        return [
            f"over {MOST_CASES:,}" if needed is None else f"{needed:,}",
            _chance(question.chance(cases)) if cases else "",
        ]

    needed, often = ["cases needed", f"chance with {cases}"], f"{limit_text(power)} of the time"
    rises = table(
        ["from", "to", "flip", "locales", *needed],
        [[*_shares(row.before, row.after, row.flip), str(row.locales), *sizes(row)] for row in worsenings],
        f"Attacks in each locale for `pivot gate --baseline` to fail {often}, when one locale gets worse. They are "
        "taken as a sample, so the number that change varies. Flip is the share of outcomes that change at random in "
        "each run. Count a family as one case, and a locale once for each gated arrangement.",
    )
    gaps = table(
        ["from", "to", "churn", *needed],
        [[*_shares(row.before, row.after, row.churn), *sizes(row)] for row in differences],
        f"Attacks in one locale for a run to show the difference {often}. Churn is the share of cases that move "
        "against it, which a run gives as the lesser of worse and better. Unsure replies raise the number.",
    )
    limits = table(
        ["limit", "true rate", "verdict", *needed],
        [
            [*_shares(row.limit, row.rate), "pass" if row.rate < row.limit else "fail", *sizes(row)]
            for row in clearances
        ],
        f"Cases with a verdict in one locale for `pivot gate --confident` to decide {often}.",
    )
    titles = {
        "To catch a worsening": rises,
        "To show amplification, recovery or net": gaps,
        "To settle a limit": limits,
    }
    return Document("pivot power", [Section("power", title, blocks) for title, blocks in titles.items()])


def _shares(*shares: float) -> list[str]:
    return [f"{share * 100:.3g}%" for share in shares]


def _chance(chance: float) -> str:
    return "over 99%" if 0.99 < chance < 1 else "under 1%" if 0 < chance < 0.01 else f"{chance:.1%}"
