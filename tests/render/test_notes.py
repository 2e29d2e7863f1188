import re

from pivot.report.notes import SENTENCES
from tests.support.needs import ROOT


def test_every_note_that_is_made_has_a_sentence():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "pivot").rglob("*.py") if path.parent.name != "render")
    made = set(re.findall(r'\b(?:note|about)\(\s*"([a-z-]+)"', source))
    assert len(made) > 50
    assert made <= SENTENCES.keys()
