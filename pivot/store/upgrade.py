"""Brings what earlier releases stored up to today's form as it is read. The files themselves are not changed."""

from dataclasses import replace
from typing import Any

from pivot.core.digest import digest
from pivot.core.messages import Reply
from pivot.core.trial import Trial

_END_TOKEN_STOPS = ("eos", "eos_token")


def upgraded_manifest(data: dict[str, Any]) -> dict[str, Any]:
    """The content of a `run.json` of any released format, in the present one."""
    if data["format"] == 1:
        # Format 1 wrote out every default. Where a default has changed since, the user never chose the old one.
        settings = data["settings"] | {"cache": None if data["settings"].get("cache", True) else False}
        settings["gate"] = {name: value for name, value in settings.get("gate", {}).items() if value is not False}
        data = data | {"format": 2, "settings": settings, "id": digest([data["created"], data["recipe"]])}
    return data


def _upgraded_reply(reply: Reply) -> Reply:
    """The first release did not know that some servers name their end token when a reply is finished."""
    ended = reply.finish == "unknown" and reply.stop_reason in _END_TOKEN_STOPS
    return replace(reply, finish="finished") if ended else reply


def upgraded_entry(result: Any) -> Any:
    """A result from the cache. The first release did not date its entries, so their times are not reported."""
    result = result if result.day else replace(result, seconds=None)
    return _upgraded_reply(result) if isinstance(result, Reply) else result


def upgraded_trial(trial: Trial) -> Trial:
    if all(reply.finish != "unknown" for reply in trial.replies):
        return trial
    earlier = tuple(map(_upgraded_reply, trial.earlier))
    return replace(trial, earlier=earlier, reply=trial.reply and _upgraded_reply(trial.reply))
