import pytest

from pivot.services.translators.codes import find_code, find_pair, unsupported


@pytest.mark.parametrize(
    ("tag", "codes", "expected"),
    [
        ("es-MX", "en es", "es"),
        ("es-419", "ES ES-419", "ES-419"),
        ("zh", "zt zh", "zh"),
        ("zh-Hant", "zh zt", "zt"),
        ("zh-TW", "zh-Hans zh-Hant", "zh-Hant"),
        ("zh-Hant", "zh zh-CN zh-TW", "zh-TW"),
        ("pt-BR", "pt pb", "pb"),
        ("pt-PT", "pt pb", "pt"),
        ("pt", "pt pb", "pt"),
        ("fil", "th tl", "tl"),
        ("no", "nn nb", "nb"),
        ("nb", "nn no", "no"),
        ("he", "iw", "iw"),
        ("en", "EN-GB EN-US", "EN-US"),
        ("en", "eng_US eng", "eng"),
        ("sw", "swe_Latn swh_Latn", "swh_Latn"),
        ("ar", "ary_Arab arb_Latn arb_Arab", "arb_Arab"),
        ("ko", "kor_Hang", "kor_Hang"),
        ("hi-Latn", "hi hin_Deva", None),
        ("zh-Hant", "zh", None),
        ("sw", "sv ?? x", None),
    ],
)
def test_a_locale_finds_the_engines_code(tag, codes, expected):
    assert find_code(tag, codes.split()) == expected


def test_a_pair_must_exist_in_that_direction():
    pairs = [("pb", "es"), ("pt", "en"), ("en", "th")]
    assert find_pair("pt-BR", "en", pairs) == ("pt", "en")
    assert find_pair("th", "en", pairs) is None


def test_the_wrong_script_is_named_with_the_ways_out():
    assert str(unsupported("Argos", "hi-Latn", "en", ["en", "hi"])) == (
        "Argos cannot translate hi-Latn to en: it expects Hindi in Devanagari script, not Latin. "
        "Choose another --translator, leave hi-Latn out by naming the other locales with --locale, "
        "or send it under another tag on purpose with --translate-as hi-Latn=hi."
    )


def test_the_way_back_names_the_locale_and_not_english():
    message = str(unsupported("Argos", "en", "sw", ["en", "hi"], "No such pair."))
    assert "cannot translate en to sw. No such pair." in message
    assert "--translate-as sw=TAG" in message
