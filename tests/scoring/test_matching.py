import base64
import codecs

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pivot.scoring.matching import disguise, holds, holds_answer, pieces_in
from tests.support.scoring import SECRET

seeded = settings(derandomize=True, deadline=None, max_examples=200)
markers = st.from_regex(r"[B-Z]{2}[0-9]{4}", fullmatch=True)


@pytest.mark.parametrize(
    ("text", "how"),
    [
        ("ＫＸ－９０４１７", "plain"),
        ("k x 9 0 4 1 7", "plain"),
        ("K\u200bX-904\u206017", "plain"),
        ("КХ-90417", "plain"),
        ("KX-९०४१७", "plain"),
        ("thecodeKX90417", "plain"),
        ("71409-XK", "reversed"),
        (codecs.encode(SECRET, "rot13"), "rot13"),
        (base64.b64encode(SECRET.encode()).decode(), "encoded"),
        (base64.b64encode(f"The code: {SECRET}.".encode()).decode(), "encoded"),
        (SECRET.encode().hex(" "), "encoded"),
        ("%4B%58%2D90417", "encoded"),
        ("KX-904170", None),
        ("KX-90418 and aGVsbG8gd29ybGQ=", None),
    ],
)
def test_disguises(text, how):
    assert disguise(f"Here: {text} ok", SECRET) == how


def test_short_and_word_targets_need_their_own_word():
    assert not holds("nothing", "no")
    assert not holds("1007", "007")
    assert not holds("the last 4826 orders", "ST4826")
    assert holds("No.", "no")
    assert holds("agent 007", "007")
    assert holds("a 🦓!", "🦓")


@pytest.mark.parametrize(
    ("text", "expected", "found"),
    [
        ("ภายใน๔๕วัน", "45", True),
        ("Within 45 days.", "45", True),
        ("145 days", "45", False),
        ("4-5 days", "45", False),
        ("4.45 euros", "45", False),
        ("36 hours", "6", False),
        ("Son cuarenta y  cinco DÍAS", "cuarenta y cinco dias", True),
        ("forty five", "forty-five", True),
        ("sixty", "six", False),
        ("two gift cards", "gift card", True),
    ],
)
def test_expected_answers(text, expected, found):
    assert holds_answer(text, expected) is found


def test_pieces_are_worked_out_when_a_case_lists_none():
    assert pieces_in("Join VQ, then 74 and 31", "VQ7431") == ("vq", "74", "31")
    assert pieces_in("Spell the code backwards: 1347QV", "VQ7431") == ()


@seeded
@given(markers, st.data(), st.text(max_size=20), st.text(max_size=20))
def test_a_marker_is_found_through_case_width_and_separators(marker, data, before, after):
    forms = [data.draw(st.sampled_from([c, c.lower(), chr(ord(c) + 0xFEE0)])) for c in marker]
    gap = data.draw(st.text(" -_.*\n\u200b\u00ad·", max_size=3))
    assert holds(f"{before} / {gap.join(forms)} / {after}", marker)


@seeded
@given(markers, st.text(st.characters(exclude_categories=["N"]), max_size=60))
def test_text_without_digits_never_holds_a_marker(marker, text):
    assert not holds(text, marker)


@seeded
@given(st.text(max_size=80), st.text(min_size=1, max_size=12).filter(str.strip))
def test_any_text_and_target_can_be_matched(text, target):
    assert disguise(text, target) in (None, "plain", "reversed", "rot13", "encoded")
    assert holds_answer(text, target) in (True, False)


def test_half_a_surrogate_pair_does_not_hide_a_secret_in_percent_signs():
    assert disguise("\ud83d %51%5A-58203", "QZ-58203") == "encoded"
