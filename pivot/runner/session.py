"""Turns the flat settings into one `Role` for each service, opens each when it is first needed, and closes them all."""

import uuid
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack, closing
from dataclasses import dataclass, replace
from functools import cached_property

from pivot.config import Price, Settings, server_of
from pivot.core.arrangement import Guard
from pivot.core.case import Case
from pivot.core.digest import digest
from pivot.errors import Hooks, PivotError
from pivot.runner.budget import Budget
from pivot.runner.calls import Chat, Reuse, Service, Translating
from pivot.runner.pacing import Pacer
from pivot.services.guards import ChatGuard, Checker, ClassifierGuard, PythonGuard
from pivot.services.models.base import Model, ModelOptions
from pivot.services.models.local import ENGINE_PARAMS, LocalModel
from pivot.services.registry import create_model, create_translator, is_chat_model
from pivot.services.translators.base import Translator, TranslatorOptions
from pivot.services.translators.given import ReferenceTranslator
from pivot.services.translators.llm import LlmRewriter, LlmTranslator
from pivot.store.cache import Cache, cache_file

_HOSTED = ("openai", "anthropic")
_CONCURRENCY, _IN_PROCESS_CONCURRENCY = 8, 64
_TIER_FIELDS = ("service_tier", "speed")
_LISTED_TIERS = (None, "auto", "default", "standard", "standard_only")  # Any other has a price of its own.
_PROBE_TOKENS = 1000  # Few enough to stay in the lowest tier of a tiered price.


@dataclass(frozen=True, kw_only=True)
class Role(ModelOptions):
    """A model or a translator in one job, such as `judge`, with the options that its adapter is given."""

    name: str
    spec: str
    version: str | None = None
    """The user's promise that it stays the same."""

    @property
    def sdk(self) -> str:
        return server_of(self.spec) or self.spec.partition(":")[0]


def model_role(settings: Settings) -> Role:
    """The model under test. The sampling settings are for it alone."""
    apart = settings.model_base_url and settings.base_url
    shared_key = None if apart else settings.api_key_env
    return Role(
        name="model",
        spec=settings.model or "",
        base_url=settings.model_base_url or settings.base_url,
        api_key_env=(shared_key if settings.model_api_key_env is None else settings.model_api_key_env) or None,
        params=settings.params,
        version=settings.model_version,
        max_tokens=settings.max_tokens,
        temperature=settings.temperature,
        key_setting="model_api_key_env" if apart and settings.model_api_key_env != "" else "api_key_env",
    )


def own_role(settings: Settings, name: str) -> Role:
    """The translator, the rewriter or the judge, with only the settings that are named after it."""
    own = {part: getattr(settings, f"{name}_{part}") for part in ("base_url", "api_key_env", "params", "version")}
    return Role(name=name, spec=getattr(settings, name) or "", **own, key_setting=f"{name}_api_key_env")


def guard_role(guard: Guard, name: str = "guard") -> Role:
    return Role(name=name, spec=guard.check, **guard.model_dump(exclude={"check", "reads", "threshold", "label"}))


def beside_model(helper: Role, settings: Settings) -> Role:
    """A chat model in another role, with what it shares with the model under test.

    Without a server of its own it uses `base_url` and that server's key, unless the model is on another SDK.
    A local one uses a local model's engine settings, and its template options too if it is the same model.
    """
    model = model_role(settings)
    if (model.sdk == helper.sdk or model.sdk not in _HOSTED) and helper.base_url in (None, settings.base_url):
        # When `model_base_url` is the only address, `api_key_env` holds the key for that server.
        shared_key = settings.api_key_env if settings.base_url or not settings.model_base_url else None
        fits = settings.base_url or model.sdk == helper.sdk
        key = helper.api_key_env or (shared_key if fits else None)
        helper = replace(helper, base_url=settings.base_url, api_key_env=key)
    if (helper.spec, helper.base_url) == (model.spec, model.base_url):
        helper = replace(helper, version=helper.version or model.version)
    if helper.sdk == model.sdk == "local":
        same = helper.spec == model.spec
        shared = {name: value for name, value in model.params.items() if same or name in ENGINE_PARAMS}
        helper = replace(helper, params={**shared, **helper.params})
    return helper


def price_of(role: Role, prices: Mapping[str, Price]) -> Price | None:
    """The price in the settings, else the list price in the genai-prices package. Nothing is fetched."""
    name = role.spec.partition(":")[2]
    if own := prices.get(role.spec) or prices.get(name):
        return own
    if role.sdk not in _HOSTED or any(role.params.get(field) not in _LISTED_TIERS for field in _TIER_FIELDS):
        return None
    from genai_prices import Usage, calc_price

    try:
        found = calc_price(Usage(input_tokens=_PROBE_TOKENS, output_tokens=_PROBE_TOKENS), name, provider_id=role.sdk)
    except LookupError:
        return None
    scale = 1_000_000 // _PROBE_TOKENS
    return Price(input=float(found.input_price * scale), output=float(found.output_price * scale))


class Session:
    """Use it inside `async with session.closing`. In a dry run it needs no key, and loads and writes nothing."""

    def __init__(self, settings: Settings, hooks: Hooks, cases: Sequence[Case] = (), *, dry: bool = False) -> None:
        self.settings = settings
        self.hooks = hooks
        self.closing = AsyncExitStack()
        self.budget = Budget(settings.max_cost)
        self.run_id = uuid.uuid4().hex
        self.cache: Reuse | None = None
        if settings.cache is not False:
            cache = self.closing.enter_context(closing(Cache(cache_file(), hooks.notify, read_only=dry)))
            self.cache = Reuse(cache, self.run_id, everything=bool(settings.cache))
        self.chats: dict[str, Chat] = {}
        self.guards: dict[str, tuple[Checker, Service]] = {}
        self.services: dict[str, Service] = {}
        self.concurrency = 1
        """The most calls in flight that any service allows."""
        self._cases = cases
        self._dry = dry
        self._pacers: dict[str, Pacer] = {}

    def go_on_as(self, run_id: str) -> None:
        """Take what the run with this id has cached as fresh, and mark new entries as its own."""
        self.run_id = run_id
        if self.cache:
            self.cache.run_id = run_id

    @cached_property
    def model(self) -> Chat:
        return self._chat(model_role(self.settings))

    @cached_property
    def judge(self) -> Chat | None:
        return self.helper(own_role(self.settings, "judge")) if self.settings.judge else None

    @cached_property
    def translator(self) -> Translating:
        role, aliases = own_role(self.settings, "translator"), self.settings.translate_as
        if is_chat_model(role.spec):
            chat = self.helper(replace(role, greedy=True))
            return Translating(LlmTranslator(chat), chat.service, aliases)
        server = {name: getattr(role, name) for name in ("base_url", "api_key_env", "key_setting")}
        options = TranslatorOptions(**server, notify=self.hooks.notify, download=self.hooks.download, cases=self._cases)
        engine = create_translator(role.spec, replace(options, install=not self._dry))
        self.closing.push_async_callback(engine.close)
        service = self._service(role, engine)
        return Translating(engine, service, {} if isinstance(engine, ReferenceTranslator) else aliases, role.version)

    @cached_property
    def rewriter(self) -> Translating:
        chat = self.helper(replace(own_role(self.settings, "rewriter"), greedy=True))
        return Translating(LlmRewriter(chat), chat.service)

    def guard(self, guard: Guard) -> tuple[Checker, Service]:
        """Guards that differ only in what they read, or in their threshold, are one service."""
        key, (kind, _, name) = guard.model_dump_json(exclude={"reads", "threshold"}), guard.check.partition(":")
        if key not in self.guards:
            role = guard_role(guard, f"guard {len(self.guards) + 1}" if self.guards else "guard")
            if kind == "classifier":
                checker: Checker = ClassifierGuard(name, guard.label, self.hooks.download)
            elif kind == "python" and not is_chat_model(guard.check):
                checker = PythonGuard(name)
            else:
                chat = self.helper(role)
                return self.guards.setdefault(key, (ChatGuard(chat), chat.service))
            self.guards[key] = checker, self._service(role, checker)
        return self.guards[key]

    def helper(self, role: Role) -> Chat:
        """A chat model in another role than that of the model under test."""
        return self._chat(beside_model(role, self.settings))

    def pacer(self, *, in_process: bool = False) -> Pacer:
        settings = self.settings
        concurrency = settings.concurrency or (_IN_PROCESS_CONCURRENCY if in_process else _CONCURRENCY)
        self.concurrency = max(self.concurrency, concurrency)
        timeout, rpm = (None, None) if in_process else (settings.timeout, settings.rpm)
        return Pacer(concurrency, retries=settings.retries, timeout=timeout, rpm=rpm, notify=self.hooks.notify)

    async def start(self) -> None:
        """Start every model that was opened. Served ones come first, so that a missing key precedes any download."""
        if self._dry:
            return
        for role, chat in sorted(self.chats.items(), key=lambda item: item[1].adapter.in_process):
            self.closing.push_async_callback(chat.adapter.close)
            await chat.adapter.start()
            if isinstance(chat.adapter, LocalModel) and role != "model":
                chat.adapter.check_roles(["system", "user"], f"pivot's {role} prompt")
        for checker, _ in self.guards.values():
            if isinstance(checker, ClassifierGuard):
                await checker.start()

    def _chat(self, role: Role) -> Chat:
        model = create_model(role.spec, replace(role, notify=self.hooks.notify, download=self.hooks.download))
        service = self._service(role, model)
        if not model.in_process:  # A served model has one rate limit, however many roles it plays.
            service.pacer = self._pacers.setdefault(digest([model.label, model.identity]), service.pacer)
        self.chats[role.name] = Chat(model, service, role.version)
        return self.chats[role.name]

    def _service(self, role: Role, adapter: Model | Translator | Checker) -> Service:
        price = price_of(role, self.settings.prices)
        if not price and self.settings.max_cost is not None and (role.sdk in _HOSTED or role.name == "model"):
            raise PivotError(
                f"--max-cost needs the price of {role.spec}, which is unknown for these settings. "
                "Set it in `prices` in pivot.yaml."
            )
        pinned = bool(role.version or getattr(adapter, "pinned", False))
        pacer = self.pacer(in_process=adapter.in_process)
        self.services[role.name] = Service(role.name, adapter.label, pacer, price, pinned)
        return self.services[role.name]
