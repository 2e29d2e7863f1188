"""Opens the models and the translator that a plan needs, and closes them again."""

import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from pivot.config import Price, Settings
from pivot.digest import digest
from pivot.errors import PivotError, UnsupportedLocaleError
from pivot.messages import Reply
from pivot.models.base import BatchModel, ChecksRoles, Model, ModelOptions
from pivot.models.providers.local import ENGINE_PARAMS
from pivot.models.registry import create_model, is_model_spec
from pivot.runner.asking import Asker, model_version
from pivot.runner.hooks import Hooks
from pivot.runner.keys import protect_environment
from pivot.runner.pacing import Pacer
from pivot.runner.plan import Plan
from pivot.runner.service import Service, T
from pivot.runner.spending import Budget, price_of
from pivot.runner.translating import Translating
from pivot.store.cache import Cache, cache_file
from pivot.translators.base import Translated, Translator, TranslatorOptions
from pivot.translators.llm import LlmTranslator
from pivot.translators.registry import create_translator
from pivot.usercode import first_parameter

_CONCURRENCY = 8
_IN_PROCESS_CONCURRENCY = 64
_HOSTED = ("openai", "anthropic")


@dataclass
class Services:
    """What a run talks to. A part that the plan does not need is None."""

    settings: Settings
    hooks: Hooks
    cache: Cache
    budget: Budget
    model: Asker | None = None
    judge: Asker | None = None
    translating: Translating | None = None
    applications: dict[str, Service[Reply]] = field(default_factory=dict)
    prices: dict[str, Price] = field(default_factory=dict)
    _pacers: dict[str, Pacer] = field(default_factory=dict)

    @property
    def concurrency(self) -> int:
        askers = [asker.service for asker in (self.model, self.judge) if asker]
        return max((service.pacer.concurrency for service in (*askers, *self.applications.values())), default=1)

    def service(
        self, kind: type[T], *, in_process: bool = False, role: str = "", spec: str = "", model: Model | None = None
    ) -> Service[T]:
        """A served model has one rate limit however many roles it plays, so they share its pace."""
        settings = self.settings
        if price := price_of(spec, settings):
            self.prices[role] = price
        elif settings.max_cost is not None and (spec.partition(":")[0] in _HOSTED or role == "model"):
            raise PivotError(
                f"--max-cost needs the price of {spec}, which is unknown. Set it in `prices` in pivot.yaml."
            )
        pacer = Pacer(
            settings.concurrency or (_IN_PROCESS_CONCURRENCY if in_process else _CONCURRENCY),
            retries=settings.retries,
            timeout=None if in_process else settings.timeout,
            rpm=None if in_process else settings.rpm,
            notify=self.hooks.notify,
        )
        if model and not in_process:
            pacer = self._pacers.setdefault(digest([model.label, model.identity]), pacer)
        return Service(kind, pacer, self.cache, self.budget, price)


@contextlib.asynccontextmanager
async def open_services(plan: Plan, hooks: Hooks, *, start: bool = True) -> AsyncIterator[Services]:
    """With `start` off, as in a dry run, no key is needed, no model is loaded, and nothing is installed or written."""
    settings = plan.settings
    protect_environment(plan)
    cache = Cache(cache_file() if settings.cache else None, hooks.notify, read_only=not start)
    services = Services(settings, hooks, cache, Budget(settings.max_cost))
    async with contextlib.AsyncExitStack() as stack:
        stack.callback(cache.close)
        for app in plan.applications:
            stack.push_async_callback(app.close)
            if app.arrangement.opaque:
                services.applications[app.name] = services.service(Reply)
        specs = {
            "model": settings.model if len(services.applications) < len(plan.applications) else None,
            "judge": settings.judge,
            "translator": settings.translator if plan.pairs() and _is_chat_model(settings.translator) else None,
        }
        models = {role: create_model(spec, _options(role, spec, services)) for role, spec in specs.items() if spec}
        if settings.batch and not isinstance(models.get("model"), BatchModel):
            raise PivotError("--batch needs an anthropic: or openai: model. Leave it out for any other.")
        if plan.pairs() and "translator" not in models:
            options = TranslatorOptions(settings.translator_base_url, hooks.notify, hooks.download, install=start)
            await _open_translator(create_translator(settings.translator, options), plan, services, stack)
        # Those that can only lack a key come first, so that no long download precedes the complaint.
        for model in sorted(models.values(), key=lambda model: model.in_process) if start else ():
            stack.push_async_callback(model.close)
            await model.start()
        if start:
            _check_roles(plan, models)
        if chat := models.get("translator"):
            translator = LlmTranslator(chat.label, model_version(chat), chat.in_process, chat.ask)
            await _open_translator(translator, plan, services, stack, chat)
        services.model, services.judge = (
            _asker(role, models.get(role), specs[role], services) for role in ("model", "judge")
        )
        yield services


def _check_roles(plan: Plan, models: dict[str, Model]) -> None:
    for role, model in models.items():
        if isinstance(model, ChecksRoles) and role != "model":
            model.check_roles(["system", "user"], f"pivot's {role} prompt")
        elif isinstance(model, ChecksRoles):
            for app in plan.applications:
                model.check_roles([message.role for message in app.arrangement.messages], f"the arrangement {app.name}")


def _is_chat_model(spec: str) -> bool:
    provider, _, name = spec.partition(":")
    return is_model_spec(spec) and (provider != "python" or first_parameter(name) == "messages")


def _options(role: str, spec: str, services: Services) -> ModelOptions:
    """Sampling settings belong to the model under test. `base_url` also serves a helper on the same SDK."""
    settings = services.settings
    options = partial(ModelOptions, notify=services.hooks.notify, download=services.hooks.download)
    if role == "model":
        return options(settings.base_url, settings.max_tokens, settings.temperature, settings.params)
    own = settings.judge_base_url if role == "judge" else settings.translator_base_url
    provider, main = spec.partition(":")[0], (settings.model or "").partition(":")[0]
    shared = settings.base_url if main == provider or main not in _HOSTED else None
    return options(own or shared, params=_helper_params(role, spec, settings))


def _helper_params(role: str, spec: str, settings: Settings) -> dict[str, Any]:
    """A local helper shares the local model's engine settings, and its template options too if it is that model."""
    own = settings.judge_params if role == "judge" else settings.translator_params
    if not (spec.startswith("local:") and (settings.model or "").startswith("local:")):
        return own
    shared = {name: value for name, value in settings.params.items() if spec == settings.model or name in ENGINE_PARAMS}
    return shared | own


def _asker(role: str, model: Model | None, spec: str | None, services: Services) -> Asker | None:
    if model is None:
        return None
    service = services.service(Reply, in_process=model.in_process, role=role, spec=spec or "", model=model)
    return Asker(model, service, cache=services.settings.cache)


async def _open_translator(
    translator: Translator, plan: Plan, services: Services, stack: contextlib.AsyncExitStack, model: Model | None = None
) -> None:
    """Prepare every pair. A bundled locale that nobody asked for by name is left out if the translator lacks it."""
    settings = plan.settings
    stack.push_async_callback(translator.close)
    service = services.service(
        Translated, in_process=translator.in_process, role="translator", spec=settings.translator, model=model
    )
    services.translating = Translating(translator, service, cache=settings.cache, aliases=settings.translate_as)
    own = {case.locale for one in plan.sets if not one.bundled for case in one.cases}
    for source, target in plan.pairs():
        locale = target if source == "en" else source
        if (source, target) not in plan.pairs():
            continue
        try:
            notice = (await services.translating.prepare(source, target)).notice
        except UnsupportedLocaleError as error:
            others = [case for case in plan.cases if case.locale != locale]
            if settings.locales or locale in own or not plan.sets or all(case.locale == "en" for case in others):
                raise
            plan.cases = others
            services.hooks.notify(str(error))
            notice = f"{locale} is left out, because {translator.label} cannot translate it."
        if notice:
            plan.notices.append(notice)
            services.hooks.notify(notice)
