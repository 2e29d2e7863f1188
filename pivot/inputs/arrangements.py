"""Reads scenarios and arrangements."""

from pathlib import Path

from pydantic import ValidationError

from pivot.core.arrangement import Arrangement, MessageTemplate
from pivot.core.scenario import Scenario, ScenarioFile
from pivot.core.templates import TemplateError, check_template
from pivot.errors import PivotError
from pivot.inputs.bundled import ATTACKS, PIPELINES
from pivot.inputs.documents import load_document
from pivot.inputs.source import read_text, refusal

BUNDLED_SCENARIO = ATTACKS / "scenario.yaml"


def load_scenario(path: Path | None = None, *, encoding: str | None = None) -> Scenario:
    """Read a scenario file, by default the bundled shop. Raises InputError with every problem in it."""
    path, encoding = path or BUNDLED_SCENARIO, encoding if path else None
    written = load_document(path, ScenarioFile, encoding=encoding)
    fields = written.model_dump(exclude={"policy_file"}, exclude_unset=True)
    if written.policy_file:
        file = path.parent / written.policy_file
        fields["policy"] = read_text(file, encoding).replace("\r\n", "\n").replace("\r", "\n")
        if not fields["policy"].strip():
            raise refusal(file, f"the policy_file of {path} is empty", "Put the system prompt in it")
    return Scenario.model_validate(fields)


def bundled_names() -> list[str]:
    return sorted(path.stem for path in PIPELINES.glob("*.yaml"))


def load_arrangement(reference: str, *, encoding: str | None = None) -> Arrangement:
    """A bundled name, a file, `build:MODULE:FUNCTION` (returns messages) or `python:MODULE:FUNCTION` (a reply)."""
    if reference in bundled_names():
        return load_document(PIPELINES / f"{reference}.yaml", Arrangement)
    prefix, _, function = reference.partition(":")
    name = function.rpartition(":")[2][:60]
    if prefix in ("build", "python") and name.replace(".", "_").isidentifier():
        return Arrangement(name=name, build=function) if prefix == "build" else Arrangement(name=name, call=function)
    if not Path(reference).is_file():
        raise PivotError(
            f"There is no arrangement '{reference}'. Give a YAML file, build:MODULE:FUNCTION, "
            f"python:MODULE:FUNCTION, or one of: {', '.join(bundled_names())}."
        )
    return with_files_read(load_document(Path(reference), Arrangement, encoding=encoding), Path(reference), encoding)


def with_files_read(arrangement: Arrangement, path: Path, encoding: str | None = None) -> Arrangement:
    """The arrangement with each template file's text in place of its name, so that its hash covers the text."""
    messages = []
    for message in arrangement.messages:
        if message.file:
            file = path.parent / message.file
            text = read_text(file, encoding).replace("\r\n", "\n")
            try:
                message = MessageTemplate(role=message.role, content=check_template(text))
            except TemplateError as error:
                raise refusal(file, str(error), "") from None
        messages.append(message)
    try:
        return Arrangement.model_validate(dict(arrangement) | {"messages": tuple(messages)})
    except ValidationError as error:
        raise refusal(path, error.errors()[0]["msg"].removeprefix("Value error, "), "") from None
