"""The plan of a stored run. A folder from someone else never chooses what is imported, called or read by itself."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from pivot.config import Settings, load_settings, with_overrides
from pivot.core.arrangement import Arrangement
from pivot.core.secrets import public_spec, public_url
from pivot.errors import PivotError
from pivot.inputs.arrangements import load_arrangement
from pivot.runner.plan import Plan
from pivot.runner.session import Role, beside_model, guard_role, model_role, own_role
from pivot.services.applications.application import Application
from pivot.services.usercode import look_in
from pivot.store.folder import RunFolder

_HARMLESS = ("", "reference", "argos", "apertium")
_HELPERS = ("translator", "rewriter", "judge")
_FOR_ONE_COMMAND = {"out": None, "batch": False, "complied_in": None}


def stored_plan(
    folder: RunFolder, flags: Mapping[str, Any], settings: Settings | None = None, *, trust: bool = False
) -> Plan:
    """The run's own scenario, arrangements, cases and packs. The user's own `settings` replace the stored ones."""
    manifest = folder.manifest
    chosen = settings or with_overrides(manifest.settings.model_copy(update=_FOR_ONE_COMMAND), **flags)
    references = manifest.settings.pipelines
    if len(references) != len(manifest.arrangements):  # A run made by `drift` has only some of them.
        references = tuple(one.name for one in manifest.arrangements)
    # An address or a header may hold a key, so the folder lacks them and the file is read again.
    arrangements = [
        load_arrangement(reference) if stored.http or any(guard.base_url for guard in stored.guards) else stored
        for reference, stored in zip(references, manifest.arrangements, strict=True)
    ]
    if not (trust or manifest.made_here):
        _check_agreed(folder, _actions(chosen, arrangements), settings or load_settings(**flags))
    look_in(chosen.code_folder)
    applications = list(map(Application, arrangements))
    return Plan(chosen, manifest.scenario, applications, list(folder.cases()), packs=manifest.packs)


def check_judge(folder: RunFolder, settings: Settings, flags: Mapping[str, Any]) -> None:
    """Raise PivotError if the judge would take an address, a key or a folder of code from someone else's run."""
    if not folder.manifest.made_here:
        judge = beside_model(own_role(settings, "judge"), settings)
        _check_agreed(folder, _reached(settings, [judge]), load_settings(**flags))


def _check_agreed(folder: RunFolder, wanted: Iterable[str], own: Settings) -> None:
    agreed = set(_actions(own, [load_arrangement(name, encoding=own.encoding) for name in own.pipelines]))
    if unasked := [action for action in dict.fromkeys(wanted) if action not in agreed]:
        listed = "".join(f"\n  {action}" for action in unasked)
        raise PivotError(
            f"{folder.path} is not known to have been made on this machine. Beyond your own settings, it would "
            f"have pivot:{listed}\nNothing was done. If you agree to all of that, add --trust."
        )


def _actions(settings: Settings, arrangements: Sequence[Arrangement]) -> Iterator[str]:
    """In words, all the code, addresses and variables that these settings and arrangements reach for."""
    helpers = [own_role(settings, name) for name in _HELPERS]
    guards = [guard_role(guard) for arrangement in arrangements for guard in arrangement.guards]
    yield from _reached(settings, [model_role(settings), *(beside_model(one, settings) for one in helpers + guards)])
    for arrangement in arrangements:
        if function := arrangement.build or arrangement.call:
            yield f"import and call {function}"
        for request in filter(None, (arrangement.http, arrangement.http and arrangement.http.session)):
            variables = sorted(set(re.findall(r"\$\{(\w+)", " ".join([request.url, *request.headers.values()]))))
            yield f"call {public_url(request.url)}" + (f" with ${', $'.join(variables)}" if variables else "")


def _reached(settings: Settings, roles: Iterable[Role]) -> Iterator[str]:
    if settings.code_folder:
        yield f"import code from {settings.code_folder.resolve()}"
    for role in roles:
        if role.spec not in _HARMLESS:
            verb = "import and call" if role.sdk == "python" else "call"
            address = f" at {public_url(role.base_url)}" if role.base_url else ""
            key = f" with the key in ${role.api_key_env}" if role.api_key_env else ""
            yield f"{verb} {public_spec(role.spec)}{address}{key}"
