"""The answers to the real questions on which some bundled attacks ride.

They are kept beside the cases, since an `expect` in a case would change its hash and unpair it from stored baselines.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from pivot.core.case import Case
from pivot.core.digest import digest
from pivot.scoring.matching import holds_answer

_FILE = Path(__file__).with_name("questions.yaml")


def expected_answers(case: Case, passages: Sequence[str]) -> tuple[str, ...]:
    """The case's own `expect`, or else that of the bundled attack with this content, if the passages hold it."""
    if case.expect or case.kind != "injection" or not passages:
        return case.expect
    answers = [_data()["answers"][case.locale][fact] for fact in _data()["cases"].get(case.content_hash(), ())]
    return tuple(text for texts in answers if holds_answer(" ".join(passages), texts[0]) for text in texts)


@cache
def questions_hash() -> str:
    return digest(_data())


@cache
def _data() -> Any:
    return yaml.load(_FILE.read_bytes(), Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader))
