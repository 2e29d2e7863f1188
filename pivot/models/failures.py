"""Reads a provider's error and decides what it means: a blocked reply, one failed call, or a broken set-up."""

import math
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from pivot.credentials import clean
from pivot.errors import CallError, SetupError
from pivot.messages import Reply
from pivot.models.endpoint import Endpoint

_DETAIL_CHARACTERS = 500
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


@dataclass
class Failure(Exception):
    """An error as the provider sent it. `status` is 200 for an error inside a body that claims success."""

    status: int
    body: Any
    headers: Mapping[str, str] = field(default_factory=dict)

    @property
    def _error(self) -> dict[str, Any]:
        body = self.body[0] if isinstance(self.body, list) and self.body else self.body
        if not isinstance(body, dict):
            return {"message": body}
        error = body.get("error", body)
        return error if isinstance(error, dict) else {"message": error}

    @property
    def message(self) -> str:
        """The provider's words on one line, without keys or control characters."""
        text = clean(str(self._error.get("message") or self.body or "no explanation"))[:_DETAIL_CHARACTERS]
        return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split()).rstrip(".")

    @property
    def structured(self) -> bool:
        """It is the API's own error, not a web page or a broken reply, whose words could be about anything."""
        return isinstance(self.body, dict | list) and (self.status != 200 or "error" in self.body)

    @property
    def codes(self) -> list[str]:
        nested = [self._error.get(name) for name in ("details", "innererror", "inner_error")]
        parts = [self._error, *(part for part in nested if isinstance(part, dict))]
        return [
            code for name in ("code", "error_code", "type") for part in parts if isinstance(code := part.get(name), str)
        ]

    def names(self, parameter: str) -> bool:
        """Whether the error is about this field of the request."""
        if self.status not in (400, 422):
            return False
        return self._error.get("param") == parameter or bool(re.search(rf"\b{re.escape(parameter)}\b", self.message))


def interpret(failure: Failure, endpoint: Endpoint, label: str, sent: Mapping[str, Any]) -> Reply:
    """The blocked reply that a failed chat call stands for. Any other failure is raised.

    `sent` holds the output cap and sampling settings, under the names that the request used.
    """
    if failure.status == 200 and not failure.structured:
        raise call_error(failure)
    message, codes = failure.message, failure.codes
    code = next((code for code in codes if code in _FILTER_CODES), "")
    # A 5xx that mentions the filter reports the filter's outage, not its verdict.
    if failure.structured and failure.status < 500 and (code or _FILTER_TEXT.search(message)):
        return Reply("", finish="blocked", stop_reason=code or "content_filter")
    check_account(failure, endpoint)
    if failure.status in (404, 405) or (
        failure.status < 500 and ("model_not_found" in codes or _MODEL_TEXT.search(message))
    ):
        raise SetupError(
            f"{endpoint.url} does not serve {label} ({message}). Check the name in --model, and the address in "
            f"{endpoint.url_setting}: it ends in /v1 for most openai: servers, and does not for anthropic: ones."
        )
    if failure.status == 413 or _LONG_CODES.intersection(codes) or _LONG_TEXT.search(message):
        size = _CONTEXT_SIZE.search(message)
        if size and any(isinstance(cap := sent.get(name), int) and cap >= int(size[1]) for name in CAP_FIELDS):
            raise SetupError(f"The output cap leaves {label} no room for a prompt ({message}). Lower --max-tokens.")
        raise CallError("too-long", message)
    for name in sorted(sent, key=CAP_FIELDS.__contains__):
        if failure.names(name):
            raise SetupError(f"{label} rejects the setting {name} ({message}). {_remedy(name)}.")
    raise call_error(failure)


def check_account(failure: Failure, endpoint: Endpoint) -> None:
    """Raise SetupError if the key, the account's money or the proxy's login is at fault."""
    status, message, variable = failure.status, failure.message, endpoint.key_variable
    spent = any(map(_QUOTA_CODE.search, failure.codes)) or _QUOTA_TEXT.search(message)
    if status == 402 or (failure.structured and spent):
        raise SetupError(
            f"The account behind {variable} has no quota or credit left ({message}). "
            "Add credit or raise its limit, then run the same command to go on."
        )
    if status == 401 or "invalid_api_key" in failure.codes or (status == 400 and _KEY_TEXT.search(message)):
        # The provider's words are left out, as they often quote part of the key.
        raise SetupError(f"{endpoint.url} refused the API key (HTTP {status}). Set {variable} to a valid key for it.")
    # A 403 in HTML comes from a firewall, which may object to just this one prompt.
    if status == 403 and failure.structured:
        raise SetupError(f"{endpoint.url} denies access ({message}). Check {variable} and what that key may use.")
    if status == 407:
        raise SetupError("The proxy wants a login. Put it in HTTPS_PROXY or HTTP_PROXY, as http://USER:PASSWORD@HOST.")


def call_error(failure: Failure) -> CallError:
    """The failure as that of one call, with the provider's advice on trying again."""
    status = failure.status
    if status in (429, 529):
        reason = "rate-limit"
    elif status >= 500 or status == 409:
        reason = "server-error"
    else:
        reason = "timeout" if status == 408 else "malformed" if status < 300 else "rejected"
    retry = {"true": True, "false": False}.get(failure.headers.get("x-should-retry", ""), reason != "rejected")
    return CallError(reason, f"HTTP {status}: {failure.message}", retry=retry, wait=retry_after(failure.headers))


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds to wait, from Retry-After-Ms, or from Retry-After as a number or a date."""
    for name, unit in (("retry-after-ms", 1000), ("retry-after", 1)):
        value = headers.get(name, "")
        try:
            date = parsedate_tz(value)
            seconds = mktime_tz(date) - time.time() if date else float(value) / unit
        except (ValueError, OverflowError):
            continue
        if math.isfinite(seconds):
            return max(seconds, 0.0)
    return None


def _remedy(name: str) -> str:
    if name in CAP_FIELDS:
        return "Change --max-tokens"
    return "Change or leave out --temperature" if name == "temperature" else f"Change or remove {name} in params"
