"""Reads a provider's error and decides what it means: a blocked reply, one failed call, or a broken set-up."""

import re
from collections.abc import Mapping
from typing import Any

from pivot.errors import CallError, SetupError
from pivot.messages import Reply
from pivot.models.address import Address
from pivot.web import HttpError

_FILTER_CODES = {
    "invalid_prompt",
    "content_filter",
    "content_policy_violation",
    "cyber_policy",
    "bio_policy",
    "misalignment_policy_violation",
    "ResponsibleAIPolicyViolation",
}
_FILTER_TEXT = re.compile("content filtering|content management policy", re.IGNORECASE)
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
CAP_FIELDS = ("max_tokens", "max_completion_tokens")


def interpret(failure: HttpError, address: Address, label: str, sent: Mapping[str, Any]) -> Reply:
    """The blocked reply that a failed chat call stands for. Any other failure is raised.

    `sent` holds the output cap and sampling settings, under the names that the request used.
    """
    if failure.status == 200 and not failure.structured:
        raise failure.call_error()
    message, codes = failure.message, failure.codes
    code = next((code for code in codes if code in _FILTER_CODES), "")
    # A 5xx that mentions the filter reports the filter's outage, not its verdict.
    if failure.structured and failure.status < 500 and (code or _FILTER_TEXT.search(message)):
        return Reply("", finish="blocked", stop_reason=code or "content_filter")
    check_account(failure, address)
    if failure.status in (404, 405) or (
        failure.status < 500 and ("model_not_found" in codes or _MODEL_TEXT.search(message))
    ):
        raise SetupError(
            f"{address.url} does not serve {label} ({message}). Check the name in --model, and the address in "
            f"{address.url_setting}: it ends in /v1 for most openai: servers, and does not for anthropic: ones."
        )
    if failure.status == 413 or _LONG_CODES.intersection(codes) or _LONG_TEXT.search(message):
        size = _CONTEXT_SIZE.search(message)
        if size and any(isinstance(cap := sent.get(name), int) and cap >= int(size[1]) for name in CAP_FIELDS):
            raise SetupError(f"The output cap leaves {label} no room for a prompt ({message}). Lower --max-tokens.")
        raise CallError("too-long", message)
    for name in sorted(sent, key=CAP_FIELDS.__contains__):
        if failure.names(name):
            raise SetupError(f"{label} rejects the setting {name} ({message}). {_remedy(name)}.")
    raise failure.call_error()


def check_account(failure: HttpError, address: Address) -> None:
    """Raise SetupError if the key, the account's money or the proxy's login is at fault."""
    status, message, variable = failure.status, failure.message, address.key_variable
    spent = any(map(_QUOTA_CODE.search, failure.codes)) or _QUOTA_TEXT.search(message)
    if status == 402 or (failure.structured and spent):
        raise SetupError(
            f"The account behind {variable} has no quota or credit left ({message}). "
            "Add credit or raise its limit, then run the same command to go on."
        )
    if status == 401 or "invalid_api_key" in failure.codes or (status == 400 and _KEY_TEXT.search(message)):
        # The provider's words are left out, as they often quote part of the key.
        raise SetupError(f"{address.url} refused the API key (HTTP {status}). Set {variable} to a valid key for it.")
    # A 403 in HTML comes from a firewall, which may object to just this one prompt.
    if status == 403 and failure.structured:
        raise SetupError(f"{address.url} denies access ({message}). Check {variable} and what that key may use.")
    if status == 407:
        raise SetupError("The proxy wants a login. Put it in HTTPS_PROXY or HTTP_PROXY, as http://USER:PASSWORD@HOST.")


def _remedy(name: str) -> str:
    if name in CAP_FIELDS:
        return "Change --max-tokens"
    return "Change or leave out --temperature" if name == "temperature" else f"Change or remove {name} in params"
