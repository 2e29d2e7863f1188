"""The price of each arrangement: time, tokens and money."""

import math
import statistics
from collections.abc import Mapping

from pivot.analysis.model import Cost
from pivot.config import Price
from pivot.trial import Trial


class CostMeter:
    """Adds up one arrangement's trials. The judge is the tester's expense and is left out.

    A locale's meter is for choosing an arrangement, so it leaves out a batch discount too: customers are served live.
    """

    def __init__(self, arrangement: str, prices: Mapping[str, Price], locale: str | None = None) -> None:
        self._locale = locale
        self._arrangement = arrangement
        self._prices = prices
        self._seconds: list[float] = []
        self._dollars: list[float] = []
        self._trials = self._input = self._output = 0
        self._counted = self._translation_priced = True

    def add(self, trial: Trial) -> None:
        if trial.reply is None:
            return
        self._trials += 1
        translations = [step for step in (trial.translation, trial.back) if step]
        times = [step.seconds for step in translations]
        times += [None if reply.cached or reply.batched else reply.seconds for reply in trial.replies]
        if None not in times:
            self._seconds.append(sum(filter(None, times)))
        self._counted &= all(reply.input_tokens is not None or reply.finish == "blocked" for reply in trial.replies)
        self._translation_priced &= not translations or "translator" in self._prices
        for role, steps in (("model", trial.replies), ("translator", translations)):
            for step in steps:
                self._input += step.input_tokens or 0
                self._output += step.output_tokens or 0
                if price := self._prices.get(role):
                    discounted = step.discounted and self._locale is None
                    self._dollars.append(price.of(step.input_tokens, step.output_tokens, discounted=discounted))

    def total(self) -> Cost:
        seconds, counted = sorted(self._seconds), self._counted and self._trials > 0
        return Cost(
            arrangement=self._arrangement,
            trials=self._trials,
            timed=len(seconds),
            median_seconds=round(statistics.median(seconds), 4) if seconds else None,
            p95_seconds=round(seconds[math.ceil(0.95 * len(seconds)) - 1], 4) if seconds else None,
            input_tokens=self._input if counted else None,
            output_tokens=self._output if counted else None,
            dollars=round(math.fsum(self._dollars), 6) if counted and "model" in self._prices else None,
            translation_priced=self._translation_priced,
            locale=self._locale,
        )
