"""Translates the case to English. Every arrangement and repeat gets the same text."""

from dataclasses import dataclass, replace

from pivot.core.case import Case
from pivot.core.trial import Trial
from pivot.languages.tags import is_english
from pivot.runner.calls import Calls
from pivot.runner.session import Session
from pivot.runner.stages.base import Stage


@dataclass
class Translate(Stage):
    session: Session
    step = "translate"

    async def apply(self, trial: Trial, case: Case, calls: Calls) -> Trial:
        if is_english(case.locale):
            return trial
        translation = await calls.pinned(
            (case.id, case.locale, "en"), lambda: self.session.translator.translate_case(calls, case)
        )
        return replace(trial, translation=translation)
