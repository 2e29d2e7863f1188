import pytest

from pivot.languages.tags import covers, language_name, normalize_locale


@pytest.mark.parametrize(
    ("spellings", "tag"),
    [
        (["th", "TH", "th_TH", "th-TH", " Thai ", "Ｔｈａｉ", "Thai\u200b", "th_TH.UTF-8", "tha"], "th"),
        (["hi-latn", "HI_LATN", "Hinglish", "hi-Latn-IN"], "hi-Latn"),
        (["es_mx", "Spanish (Mexico)", "spanish_mx", "Mexican Spanish"], "es-MX"),
        (["Deutsch", "German (Germany)"], "de"),
        (["pt_BR"], "pt-BR"),
        (["no"], "no"),
        (["Bengali", "Bangla"], "bn"),
    ],
)
def test_spellings(spellings, tag):
    assert {normalize_locale(spelling) for spelling in spellings} == {tag}


@pytest.mark.parametrize("spelling", ["", "Thaii", "Spanish (Mexcio)", "English notes", "zz", "und", "12", "\ud800"])
def test_what_is_no_locale_is_refused(spelling):
    with pytest.raises(ValueError, match="BCP 47"):
        normalize_locale(spelling)


def test_a_language_covers_its_regions_but_not_other_scripts():
    assert [covers("es", "es-MX"), covers("es", "es-419"), covers("hi", "hi-Latn"), covers("es-MX", "es")] == [
        1,
        1,
        0,
        0,
    ]


def test_names():
    assert [language_name(tag) for tag in ("th", "es-MX")] == ["Thai", "Spanish (Mexico)"]
