"""Where a hosted model lives and which key opens it, read from flags and the SDK's own variables."""

import base64
import os
import re
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from pivot.core.digest import digest
from pivot.core.secrets import is_key_name, protect, public_url
from pivot.errors import SetupError

_CREDENTIAL_NAME = re.compile("key|token|secret|sig|auth|pass|code", re.IGNORECASE)


class Address:
    """The effective base URL of the SDK whose variables start with `prefix`."""

    def __init__(self, prefix: str, default: str, flag: str | None, key_variables: tuple[str, ...]) -> None:
        self._key_variables = key_variables
        self.url_setting = "--base-url" if flag else f"{prefix}_BASE_URL"
        given = (flag or os.environ.get(self.url_setting, "")).strip() or default
        self.url = public_url(given)
        try:
            self._parts = urlsplit(given)
            usable = self._parts.scheme in ("http", "https") and self._parts.hostname and self._parts.port != 0
        except ValueError:
            usable = False
        if not usable or re.search(r"[\s\x00-\x1f]", given):
            # The value is not repeated: where a URL cannot be parsed, its password cannot be found.
            raise SetupError(f"{self.url_setting} is not an http or https URL. Write it like {default}.")
        self.host = self._parts.hostname or ""
        self.official = self.host.endswith(urlsplit(default).netloc.removeprefix("api"))
        """It is the provider's own service, not a compatible server or a gateway."""
        lines = (line.partition(":") for line in os.environ.get(f"{prefix}_CUSTOM_HEADERS", "").splitlines())
        self._headers = {name.strip(): value.strip() for name, _, value in lines if name.strip()}
        self._query = dict(parse_qsl(self._parts.query))

    @property
    def identity(self) -> dict[str, str]:
        """What tells this endpoint from another. A new key leaves it unchanged."""
        query = {name: value for name, value in self._query.items() if not _CREDENTIAL_NAME.search(name)}
        headers = {name.lower(): value for name, value in self._headers.items() if not is_key_name(name)}
        routing = {"query": query, "headers": headers}
        return {"endpoint": self.url} | {name: digest(values) for name, values in routing.items() if values}

    @property
    def key_variable(self) -> str:
        """The variable that holds the key, or else the one that should."""
        return next((name for name in self._key_variables if os.environ.get(name, "").strip()), self._key_variables[0])

    def client_arguments(self) -> dict[str, Any]:
        """The key and address, as both SDKs' clients take them. Raises SetupError when the key cannot work."""
        key = os.environ.get(self.key_variable, "").strip()
        protect(key)
        if not key and self.official:
            raise SetupError(
                f"{self.key_variable} is not set. Set it to your API key, or name a compatible server with --base-url."
            )
        if not (key.isascii() and key.isprintable()):
            raise SetupError(f"{self.key_variable} holds a character that no key has. Copy the key again.")
        for name, value in self._headers.items():
            if _CREDENTIAL_NAME.search(name):
                protect(value.rpartition(" ")[2])
        return {
            # The SDKs insist on a key, though most compatible servers want none.
            "auth_token" if self.key_variable.endswith("_AUTH_TOKEN") else "api_key": key or "none",
            "base_url": self.url,
            "default_query": self._query,
            "default_headers": self._login(),
        }

    def _login(self) -> dict[str, str]:
        if not (self._parts.username or self._parts.password):
            return {}
        pair = unquote(f"{self._parts.username}:{self._parts.password or ''}")
        token = base64.b64encode(pair.encode("utf-8")).decode("ascii")
        protect(token)
        return {"Authorization": f"Basic {token}"}
