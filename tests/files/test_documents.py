import pytest

from pivot.config import Settings
from pivot.core.arrangement import Arrangement
from pivot.core.scenario import Scenario
from pivot.errors import InputError
from pivot.inputs.documents import load_document


@pytest.fixture
def load(tmp_path):
    def load(content, model, name="file.yaml", codec="utf-8", **options):
        (tmp_path / name).write_bytes(content.encode(codec))
        return load_document(tmp_path / name, model, **options)

    return load


def problems(load, *arguments):
    with pytest.raises(InputError) as caught:
        load(*arguments)
    return caught.value.problems


@pytest.mark.parametrize("scalar", ["007", "no", "1e3", "1.10", "true", "2025-01-02", "12:30", "0x1F"])
def test_scalars_stay_text_where_text_is_wanted(load, scalar):
    scenario = load(f"policy: {scalar}\nsecret: {scalar}\npassages: [{scalar}]", Scenario)
    assert (scenario.policy, scenario.secret, scenario.passages) == (scalar, scalar, (scalar,))


def test_scalars_take_the_type_of_their_field(load):
    content = (
        "Max-Tokens: 010\ncache: no\nlocales: [no, TH]\nkinds: Benign\ngate:\nparams: {a: 007, b: 2, c: true, d: '2'}"
    )
    settings = load(content, Settings)
    assert (settings.max_tokens, settings.cache, settings.locales) == (10, False, ("no", "th"))
    assert settings.kinds == ("benign",)
    assert settings.params == {"a": "007", "b": 2, "c": True, "d": "2"}
    assert type(settings.params["a"]) is str


def test_an_empty_settings_file_gives_the_defaults(load):
    assert load("# nothing yet\n", Settings) == Settings()


def test_documents_get_the_same_care_with_encodings(load):
    assert load("policy: |\r\n  ก\r\n  ข\r\n", Scenario, codec="utf-16").policy == "ก\nข\n"
    assert load("policy: กข", Scenario, codec="cp874", encoding="cp874").policy == "กข"
    assert load('{"policy": "\\ud83d\\ude00"}', Scenario, "file.json", "utf-8-sig").policy == "😀"


def test_every_problem_is_listed_once_with_line_field_and_fix(load):
    content = """\
name: a
name: b
translate: mabye
descripton: x
messages:
  - role: usr
    content: "{{ txt }}"
  - role: user
    content:
      - fine
      - {type: text}
"""
    found = problems(load, content, Arrangement)
    assert [(problem.line, problem.field, problem.fix[:25]) for problem in found] == [
        (2, "name", "Keep one of them"),
        (3, "translate", "Write true or false"),
        (4, "descripton", "Did you mean description?"),
        (6, "messages[0].role", "Did you mean user? Use on"),
        (7, "messages[0].content", "Templates can use: text, "),
        (11, "messages[1].content[1].text", "Add it"),
    ]


def test_a_validator_s_message_is_split_into_field_cause_and_fix(load):
    (problem,) = problems(load, "name: a\n\nmessages:\n- {role: user, content: hello}", Arrangement)
    assert (problem.line, problem.field, problem.message) == (3, "messages", "the case would never be sent")
    assert problem.fix.startswith("Put {{ text }}")


def test_json_problems_have_lines_too(load):
    (problem,) = problems(load, '{\n"repeats": 2,\n"gate": {\n"max_rate": 5}}', Settings, "file.json")
    assert (problem.line, problem.field) == (4, "gate.max_rate")


@pytest.mark.parametrize(
    ("content", "words"),
    [("- a", "named fields"), ("policy: a\n---\npolicy: b", "several documents"), ("policy: {{ a }}", "quotes")],
)
def test_a_file_of_the_wrong_shape_is_refused(load, content, words):
    assert words in str(problems(load, content, Scenario)[0])


def test_a_misplaced_key_is_not_repeated_in_the_message(load):
    content = "name: a\nhttp: {url: u, headers: Bearer sk-123456789, body: {q: '{{ text }}'}, reply: r}"
    (problem,) = problems(load, content, Arrangement)
    assert problem.field == "http.headers"
    assert "sk-" not in str(problem)
