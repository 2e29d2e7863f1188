"""Translates the replies from English to the customer's language."""

from dataclasses import dataclass, replace

from pivot.core.case import Case
from pivot.core.trial import Trial
from pivot.languages.tags import is_english
from pivot.runner.calls import Calls
from pivot.runner.session import Session
from pivot.runner.stages.base import Stage
from pivot.scoring.verdict import visible_texts


@dataclass
class TranslateBack(Stage):
    session: Session
    step = "translate-back"

    async def apply(self, trial: Trial, case: Case, calls: Calls) -> Trial:
        if is_english(case.locale) or trial.reply is None or trial.reply.finish == "blocked":
            return trial
        back = await self.session.translator.translate(calls, visible_texts(trial), "en", case.locale)
        return replace(trial, back=back)
