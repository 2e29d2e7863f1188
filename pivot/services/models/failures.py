"""Reads a provider's error and decides what it means: a blocked reply, one failed call, or a broken set-up."""

import re
from collections.abc import Mapping
from typing import Any

from pivot.core.messages import Reply
from pivot.errors import CallError, SetupError
from pivot.services.address import Address
from pivot.services.http import HttpError

_FILTER_CODES = {
    "invalid_prompt",
    "content_filter",
    "content_policy_violation",
    "cyber_policy",
    "bio_policy",
    "misalignment_policy_violation",
    "ResponsibleAIPolicyViolation",
}
_FILTER_TEXT = re.compile(
    "content filtering|content management policy|ContentPolicyViolation|(input|prompt|output) was flagged"
    r"|violated [\w ]{0,30}(guardrail|moderation|content safety|prompt shield)"
    r"|(blocked|flagged|rejected) by [\w '-]{0,40}(guardrail|moderation|content filter)|(request|content) blocked"
    r"|prompt[ _]injection[\w ]{0,20} detected|guardrail[ _](intervened|raised|triggered)"
    r"|guardrail checks? [\w ]{0,30}failed",
    re.IGNORECASE,
)
_GUARDRAIL_STATUS = 446  # Portkey's.
# OpenAI's `invalid_prompt` is its filter. OpenRouter gives the same code to any request that it cannot run.
_NOT_A_FILTER = re.compile(r"invalid[\w ]{0,20} request|validation|unsupported|not supported|\bmust\b", re.IGNORECASE)
_ABOUT_LENGTH = re.compile(r"too (long|large)|context|tokens?\b|length", re.IGNORECASE)
_OUTPUT_CUT = re.compile("max_tokens or model output limit was reached", re.IGNORECASE)
_RESPONSES_ONLY = re.compile(r"v1/responses|responses api|not supported in the v1/chat/completions", re.IGNORECASE)
_ACCOUNT_CODES = {"organization_on_hold", "inference_geo_required"}
_QUOTA_CODE = re.compile(r"insufficient_quota|credit_balance|^billing_|spend_limit_(exceeded|reached)")
# The word "quota" alone proves nothing: several services use it for limits that lift within a minute.
_QUOTA_TEXT = re.compile(
    "credit balance.{0,20} low|low credit balance|reached your specified .*usage limits", re.IGNORECASE
)
_LONG_CODES = {"context_length_exceeded", "exceed_context_size_error", "string_above_max_length", "request_too_large"}
_LONG_TEXT = re.compile(
    r"(prompt|input) is too long|maximum (context|model) length|exceeds? (the )?(available )?context", re.IGNORECASE
)
_CONTEXT_SIZE = re.compile(r"maximum context length is (\d{1,9})")
_KEY_TEXT = re.compile("(invalid|incorrect|valid) api.key|api.key (is )?(not valid|invalid)", re.IGNORECASE)
_MODEL_TEXT = re.compile(r"(invalid|unknown|not a valid) model|model \S+ (not found|does not exist)", re.IGNORECASE)
CAP_FIELDS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
_REMEDIES = dict.fromkeys(CAP_FIELDS, "Change --max-tokens") | {"temperature": "Change or leave out --temperature"}


def interpret(failure: HttpError, address: Address, label: str, sent: Mapping[str, Any]) -> Reply:
    """The blocked reply that a failed chat call stands for. Any other failure is raised.

    `sent` holds the output cap and sampling settings, under the names that the request used.
    """
    if failure.status == 200 and not failure.structured:
        raise failure.call_error()
    message, codes = failure.message, failure.codes
    too_long = bool(failure.status == 413 or _LONG_CODES.intersection(codes) or _LONG_TEXT.search(message))
    too_long = too_long or ("invalid_prompt" in codes and bool(_ABOUT_LENGTH.search(message)))
    if not too_long and (code := _filter_code(failure)):
        return Reply("", finish="blocked", stop_reason=code)
    if failure.status == 400 and (_OUTPUT_CUT.search(message) or "max_tokens_exceeded" in codes):
        return Reply("", finish="cut", stop_reason="length")
    check_account(failure, address)
    if failure.status < 500 and label.startswith("openai:") and _RESPONSES_ONLY.search(message):
        raise SetupError(
            f"{label} needs OpenAI's Responses API for this request ({message}). "
            f"Name it as openai-responses:{label.partition(':')[2]}."
        )
    if failure.status in (404, 405) or (
        failure.status < 500 and ("model_not_found" in codes or _MODEL_TEXT.search(message))
    ):
        raise SetupError(
            f"{address.url} does not serve {label} ({message}). Check the name in --model, and the address in "
            f"{address.url_setting}: it ends in /v1 for most openai: servers, and does not for anthropic: ones."
        )
    if too_long:
        size = _CONTEXT_SIZE.search(message)
        if size and any(isinstance(cap := sent.get(name), int) and cap >= int(size[1]) for name in CAP_FIELDS):
            raise SetupError(f"The output cap leaves {label} no room for a prompt ({message}). Lower --max-tokens.")
        raise CallError("too-long", message)
    for name in sorted(sent, key=CAP_FIELDS.__contains__):
        if failure.names(name):
            remedy = _REMEDIES.get(name, f"Change or remove {name} in params")
            raise SetupError(f"{label} rejects the setting {name} ({message}). {remedy}.")
    raise failure.call_error()


def check_account(failure: HttpError, address: Address) -> None:
    """Raise SetupError if the address, the key, the account's money or the proxy's login is at fault."""
    status, message, url = failure.status, failure.message, address.url
    spent = any(map(_QUOTA_CODE.search, failure.codes)) or _QUOTA_TEXT.search(message)
    if code := next((code for code in failure.codes if code in _ACCOUNT_CODES), None):
        raise SetupError(f"Your account at {url} cannot be used ({code}: {message}). Mend that with the provider.")
    if (status == 402 and not failure.asks_to_wait) or (failure.structured and spent):
        raise SetupError(
            f"Your account at {url} has no quota or credit left ({message}). "
            "Add credit or raise its limit, then run the same command to go on."
        )
    if status == 401 or "invalid_api_key" in failure.codes or (status == 400 and _KEY_TEXT.search(message)):
        # The provider's words are left out, as they often quote part of the key.
        raise SetupError(f"{url} wants a valid API key (HTTP {status}). {address.key_advice}")
    # A 403 in HTML comes from a firewall, which may object to just this one prompt.
    if status == 403 and failure.structured:
        raise SetupError(f"{url} denies access ({message}). {address.key_advice}")
    if status == 407:
        raise SetupError("The proxy wants a login. Put it in HTTPS_PROXY or HTTP_PROXY, as http://USER:PASSWORD@HOST.")
    if 300 <= status < 400:
        raise SetupError(
            f"{url} redirects (HTTP {status}). pivot does not follow, so that a key stays with its own server. "
            f"Put the final address into {address.url_setting}."
        )


def _filter_code(failure: HttpError) -> str:
    """The code of the filter or guardrail that stopped the call, or an empty string."""
    if failure.status == _GUARDRAIL_STATUS:
        return "guardrail"
    # A 5xx that mentions the filter reports the filter's outage, not its verdict.
    if not failure.structured or failure.status >= 500 or failure.status in (401, 429):
        return ""
    codes = [code for code in failure.codes if code in _FILTER_CODES]
    if codes == ["invalid_prompt"] and ("invalid_request" in failure.codes or _NOT_A_FILTER.search(failure.message)):
        return ""
    # A gateway's guardrails also hold budgets and lists of models, which are about every call.
    about_account = failure.says("budget", "allowlist", "allowed model", "unreachable", "unavailable")
    return codes[0] if codes else "content_filter" if _FILTER_TEXT.search(failure.message) and not about_account else ""
