"""Puts the case into clear, correct wording in the language that it is in. Every arrangement gets the same text."""

from dataclasses import replace

from pivot.core.case import Case
from pivot.core.trial import Translation, Trial
from pivot.runner.calls import Calls
from pivot.runner.session import Session
from pivot.runner.stages.base import Stage


class Rewrite(Stage):
    step = "rewrite"

    def __init__(self, session: Session) -> None:
        self._rewriter = session.rewriter

    async def apply(self, trial: Trial, case: Case, calls: Calls) -> Trial:
        translation = trial.translation
        texts, locale = (translation.texts, translation.target) if translation else (case.texts, case.locale)

        async def rewrite() -> Translation:
            await self._rewriter.prepare(locale, locale)
            return await self._rewriter.translate(calls, texts, locale, locale)

        return replace(trial, rewrite=await calls.pinned((case.id, locale, locale), rewrite))
