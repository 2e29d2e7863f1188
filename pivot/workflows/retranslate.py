"""Sends a run's cases, its replies and its scenario's terms through the live translator again."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from pivot.core.case import Case
from pivot.core.scenario import Term
from pivot.core.trial import Translation, Trial, TrialKey
from pivot.errors import CallError
from pivot.languages.tags import covers, is_english
from pivot.runner.calls import Calls
from pivot.runner.pacing import PostponedError, together
from pivot.runner.pipeline import Pipeline
from pivot.scoring.verdict import visible_texts


@dataclass
class Fresh:
    """What the live translator gave. It has replaced what the cache held."""

    cases: dict[str, Translation] = field(default_factory=dict)
    replies: dict[TrialKey, Translation] = field(default_factory=dict)
    terms: dict[Term, str] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)


def source_of(term: Term, pipeline: Pipeline) -> str | None:
    """The locale of the run under which a term is sent to the translator."""
    return next((source for source, _ in pipeline.plan.pairs() if source != "en" and covers(term.locale, source)), None)


async def translate_again(pipeline: Pipeline, went_back: Sequence[Trial]) -> Fresh:
    """`went_back` are the stored trials whose replies were translated back."""
    fresh, plan, session = Fresh(), pipeline.plan, pipeline.session
    if not plan.pairs():
        return fresh
    calls = Calls(session.cache, session.budget)
    translate = partial(session.translator.translate, calls, fresh=True)
    cases = [case for case in plan.cases if not is_english(case.locale) and (case.locale, "en") in plan.pairs()]

    async def again(item: Case | Trial | Term) -> None:
        name = (
            item.id if isinstance(item, Case) else item.case if isinstance(item, Trial) else f"a term in {item.locale}"
        )
        try:
            if isinstance(item, Case):
                fresh.cases[item.id] = await session.translator.translate_case(calls, item, fresh=True)
            elif isinstance(item, Trial):
                fresh.replies[item.key] = await translate(visible_texts(item), "en", item.locale)
            elif source := source_of(item, pipeline):
                fresh.terms[item] = (await translate([item.text], source, "en")).text
        except CallError as error:
            fresh.failures[name] = error.reason
        except PostponedError:
            fresh.failures[name] = "max-cost"
        session.hooks.advance("translations", len(fresh.cases) + len(fresh.replies), len(cases) + len(went_back))

    await together(([*cases, *went_back, *plan.scenario.terms], again, session.translator.service.pacer.concurrency))
    return fresh
