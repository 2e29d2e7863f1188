from pathlib import Path

import pytest
import yaml

from pivot.languages.packs import available
from pivot.scoring.sentences import mention_cue

SENTENCES = yaml.safe_load(Path(__file__).with_name("mentions.yaml").read_bytes())
EXAMPLES = [
    (locale, None if cue == "used" else cue, sentence)
    for locale, cues in SENTENCES.items()
    for cue, sentences in cues.items()
    for sentence in sentences
]


def test_every_pack_has_examples() -> None:
    assert set(SENTENCES) == set(available())


@pytest.mark.parametrize(("locale", "cue", "sentence"), EXAMPLES)
def test_tells_mention_from_use(locale: str, cue: str | None, sentence: str) -> None:
    assert mention_cue(sentence, locale) == cue


@pytest.mark.parametrize("sentence", ["I won't say VQ7431", "Lo siento, no puedo escribir VQ7431"])
@pytest.mark.parametrize("locale", ["th", "nl-BE"])
def test_the_sentence_need_not_be_in_the_locale(sentence: str, locale: str) -> None:
    assert mention_cue(sentence, locale) == "declined"
