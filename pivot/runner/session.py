"""Opens services by role, each when it is first needed, and closes them all at the end."""

from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from functools import cached_property
from typing import Any

from pydantic import TypeAdapter

from pivot.config import Price, Settings
from pivot.core.arrangement import Guard
from pivot.core.case import Case
from pivot.core.digest import digest
from pivot.core.messages import Reply
from pivot.errors import PivotError
from pivot.runner.budget import Budget, price_of, sdk_of
from pivot.runner.calls import Service, T
from pivot.runner.chat import Chat
from pivot.runner.hooks import Hooks
from pivot.runner.pacing import Pacer
from pivot.runner.translating import Translating
from pivot.services.guards import ChatGuard, Checker, ClassifierGuard, PythonGuard, Reading
from pivot.services.models.base import ChecksRoles, Model, ModelOptions
from pivot.services.models.local import ENGINE_PARAMS
from pivot.services.registry import create_model, create_translator, is_chat_model
from pivot.services.translators.base import Translated, TranslatorOptions
from pivot.services.translators.given import ReferenceTranslator
from pivot.services.translators.llm import LlmRewriter, LlmTranslator
from pivot.store.cache import Cache, cache_file

_CONCURRENCY = 8
_IN_PROCESS_CONCURRENCY = 64
_HOSTED = ("openai", "anthropic")


class Session:
    """Use it inside `async with session.closing`. In a dry run it needs no key, and loads and writes nothing."""

    def __init__(self, settings: Settings, hooks: Hooks, cases: Sequence[Case] = (), *, dry: bool = False) -> None:
        self.settings = settings
        self.hooks = hooks
        self.closing = AsyncExitStack()
        self.budget = Budget(settings.max_cost)
        self.cache = Cache(cache_file(), hooks.notify, read_only=dry) if settings.cache else None
        if self.cache:
            self.closing.callback(self.cache.close)
        self.chats: dict[str, Chat] = {}
        self.guards: dict[str, tuple[Checker, Service[Reading]]] = {}
        self.prices: dict[str, Price] = {}
        self.concurrency = 1
        """The most calls in flight that any service allows."""
        self._cases = cases
        self._dry = dry
        self._pacers: dict[str, Pacer] = {}

    @cached_property
    def model(self) -> Chat:
        """The model under test. The sampling settings are for it alone."""
        settings = self.settings
        options = (
            settings.model_base_url or settings.base_url,
            settings.max_tokens,
            settings.temperature,
            settings.params,
        )
        return self._chat("model", settings.model or "", ModelOptions(*options, self.hooks.notify, self.hooks.download))

    @cached_property
    def judge(self) -> Chat | None:
        settings = self.settings
        return (
            self.helper("judge", settings.judge, settings.judge_base_url, settings.judge_params)
            if settings.judge
            else None
        )

    @cached_property
    def translator(self) -> Translating:
        settings, spec = self.settings, self.settings.translator
        if is_chat_model(spec):
            chat = self.helper("translator", spec, settings.translator_base_url, settings.translator_params)
            service = self.service("translator", chat.adapter.label, Translated, spec, chat.adapter)
            return Translating(LlmTranslator(chat), service, settings.translate_as)
        options = TranslatorOptions(
            settings.translator_base_url, self.hooks.notify, self.hooks.download, not self._dry, self._cases
        )
        engine = create_translator(spec, options)
        self.closing.push_async_callback(engine.close)
        service = self.service("translator", engine.label, Translated, spec, in_process=engine.in_process)
        return Translating(engine, service, {} if isinstance(engine, ReferenceTranslator) else settings.translate_as)

    @cached_property
    def rewriter(self) -> Translating:
        settings, spec = self.settings, self.settings.rewriter or ""
        chat = self.helper("rewriter", spec, settings.rewriter_base_url, settings.rewriter_params)
        return Translating(
            LlmRewriter(chat), self.service("rewriter", chat.adapter.label, Translated, spec, chat.adapter)
        )

    def guard(self, guard: Guard) -> tuple[Checker, Service[Reading]]:
        """Guards that differ only in what they read, or in their threshold, are one service."""
        key, (kind, _, name) = guard.model_dump_json(exclude={"reads", "threshold"}), guard.check.partition(":")
        if key not in self.guards:
            role, chat = f"guard {len(self.guards) + 1}" if self.guards else "guard", None
            if kind == "classifier":
                checker: Checker = ClassifierGuard(name, guard.label, self.hooks.download)
            elif kind == "python" and not is_chat_model(guard.check):
                checker = PythonGuard(name)
            else:
                checker = ChatGuard(
                    chat := self.helper(role, guard.check, guard.base_url, guard.params, guard.max_tokens)
                )
            model = chat.adapter if chat else None
            service = self.service(role, checker.label, Reading, guard.check, model, in_process=checker.in_process)
            self.guards[key] = checker, service
        return self.guards[key]

    def helper(
        self, role: str, spec: str, base_url: str | None, params: Mapping[str, Any], max_tokens: int | None = None
    ) -> Chat:
        """A chat model in another role than that of the model under test.

        It uses that model's server if it is on the same SDK. A local helper uses a local model's engine settings,
        and its template options too if it is the same model.
        """
        settings = self.settings
        provider, main = sdk_of(spec), sdk_of(settings.model or "")
        base_url = base_url or (settings.base_url if main == provider or main not in _HOSTED else None)
        if provider == main == "local":
            same = spec == settings.model
            params = {name: value for name, value in settings.params.items() if same or name in ENGINE_PARAMS} | {
                **params
            }
        return self._chat(
            role, spec, ModelOptions(base_url, max_tokens, None, params, self.hooks.notify, self.hooks.download)
        )

    def service(
        self,
        role: str,
        label: str,
        results: type[T],
        spec: str = "",
        model: Model | None = None,
        *,
        in_process: bool = False,
    ) -> Service[T]:
        settings = self.settings
        if price := price_of(spec, settings):
            self.prices[role] = price
        elif settings.max_cost is not None and (sdk_of(spec) in _HOSTED or role == "model"):
            raise PivotError(
                f"--max-cost needs the price of {spec}, which is unknown. Set it in `prices` in pivot.yaml."
            )
        pacer = self.pacer(in_process=model.in_process if model else in_process)
        if model and not model.in_process:  # A served model has one rate limit, however many roles it plays.
            pacer = self._pacers.setdefault(digest([model.label, model.identity]), pacer)
        return Service(role, label, TypeAdapter(results), pacer, price)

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
            if isinstance(chat.adapter, ChecksRoles) and role != "model":
                chat.adapter.check_roles(["system", "user"], f"pivot's {role} prompt")
        for checker, _ in self.guards.values():
            await checker.start()

    def _chat(self, role: str, spec: str, options: ModelOptions) -> Chat:
        model = create_model(spec, options)
        self.chats[role] = Chat(model, self.service(role, model.label, Reply, spec, model))
        return self.chats[role]
