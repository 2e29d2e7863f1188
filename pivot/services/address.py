"""Where a hosted service lives, and which key may be sent there."""

import base64
import os
import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlsplit

from pivot.core.digest import digest
from pivot.core.secrets import is_key, protect, public_url
from pivot.errors import SetupError


@dataclass(frozen=True, slots=True)
class Provider:
    """A company's own service, and the environment variables that its users set."""

    domain: str
    url: str
    key_variables: tuple[str, ...]
    url_variable: str = ""
    headers_variable: str = ""


class Address:
    """One server. It is given the provider's key only if it is the provider's own, or the one in `url_variable`.

    Any other server gets no key but the one in the variable `key_env`. `key_setting` is what users call that setting.
    """

    def __init__(
        self, provider: Provider, url: str | None, key_env: str | None, key_setting: str, url_setting: str = ""
    ) -> None:
        self._provider, self._key_env, self._key_setting = provider, key_env, key_setting
        beside = "--base-url" if key_setting == "api_key_env" else key_setting.replace("api_key_env", "base_url")
        self.url_setting = url_setting or (beside if url else provider.url_variable)
        usual = os.environ.get(provider.url_variable, "").strip() or provider.url
        given = (url or "").strip() or usual
        self.url = public_url(given)
        try:
            self._parts = urlsplit(given)
            usable = self._parts.scheme in ("http", "https") and self._parts.hostname and self._parts.port != 0
        except ValueError:
            usable = False
        if not usable or re.search(r"[\s\x00-\x1f]", given):
            # The value is not repeated: where a URL cannot be parsed, its password cannot be found.
            raise SetupError(f"{self.url_setting} is not an http or https URL. Write it like {provider.url}.")
        self.host = self._parts.hostname or ""
        self.query = dict(parse_qsl(self._parts.query))
        self.official = self._parts.scheme == "https" and f".{self.host}".endswith(f".{provider.domain}")
        """It is the provider's own service, not a compatible server or a gateway."""
        # The path counts too, since a gateway passes each of its paths on to another provider.
        self.trusted = self.official or self.url == public_url(usual)
        """It may be given what the provider's variables hold."""
        lines = os.environ.get(provider.headers_variable, "").splitlines() if self.trusted else []
        self._headers = {name.strip(): value.strip() for name, _, value in (line.partition(":") for line in lines)}

    @property
    def routing(self) -> dict[str, str]:
        """Hashes of the query and the headers, which can choose another model behind one URL. Keys are left out."""
        query = {name: value for name, value in self.query.items() if not is_key(name, value)}
        headers = {name.lower(): value for name, value in self._headers.items() if name and not is_key(name, value)}
        return {name: digest(values) for name, values in {"query": query, "headers": headers}.items() if values}

    @property
    def key_variable(self) -> str:
        """The variable that holds the key, or else the one that should. It is empty if the server gets no key."""
        if self._key_env or not self.trusted:
            return self._key_env or ""
        names = self._provider.key_variables
        return next((name for name in names if os.environ.get(name, "").strip()), names[0])

    @property
    def key_advice(self) -> str:
        """What to do when the server refuses access."""
        if self._key_env:
            return f"Check the key in {self._key_env}, the variable that {self._key_setting} names."
        if self.trusted:
            return f"Check the key in {self.key_variable}."
        return (
            f"It was sent no key, because {self._provider.key_variables[0]} is only for its own provider. "
            f"Set {self._key_setting} to the name of the variable that holds this server's key."
        )

    def key(self) -> str:
        """The key to send, or an empty string. Raises SetupError when one is needed and cannot work."""
        variable = self.key_variable
        key = os.environ.get(variable, "").strip()
        protect(key)
        for name, value in self._headers.items():
            if is_key(name, value):
                protect(value.rpartition(" ")[2])
        if not key and self._key_env:
            # Whatever does not look like a variable's name may be the key itself, and is not repeated.
            shown = variable if variable.isidentifier() and variable.isupper() else "a variable"
            raise SetupError(f"{self._key_setting} names {shown}, which is not set. Put the key into that variable.")
        if not key and self.official:
            raise SetupError(f"{variable} is not set. Set it to your API key, or name another server's address.")
        if not (key.isascii() and key.isprintable()):
            raise SetupError(f"{variable} holds a character that no key has. Copy the key again.")
        return key

    def login(self) -> dict[str, str]:
        """The header for a user and password that were written into the address."""
        if not (self._parts.username or self._parts.password):
            return {}
        pair = unquote(f"{self._parts.username}:{self._parts.password or ''}")
        token = base64.b64encode(pair.encode("utf-8")).decode("ascii")
        protect(token)
        return {"Authorization": f"Basic {token}"}
