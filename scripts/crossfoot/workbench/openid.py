"""Signing in with an organisation's OpenID Connect provider, through Authlib."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

import requests
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.flask_client import OAuth
from flask import current_app
from joserfc.errors import JoseError
from werkzeug import Response

from crossfoot.base.failures import EngineError, RefusedError, UsageError

PREFIX = "CROSSFOOT_OIDC_"
LOOPBACK = ("127.0.0.1", "::1", "localhost")
TIMEOUT_SECONDS = 15


@dataclass
class Provider:
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    claim: str = "email"

    @classmethod
    def from_environment(cls) -> "Provider | None":
        given = [os.environ.get(PREFIX + name, "") for name in ("ISSUER", "CLIENT_ID", "CLIENT_SECRET")]
        if not any(given):
            return None
        if not all(given):
            raise UsageError(f"set all of {PREFIX}ISSUER, {PREFIX}CLIENT_ID and {PREFIX}CLIENT_SECRET, or none")
        issuer, client_id, secret = given
        if urlsplit(issuer).scheme != "https" and urlsplit(issuer).hostname not in LOOPBACK:
            raise UsageError(f"{PREFIX}ISSUER must be an https address")
        return cls(issuer, client_id, secret, os.environ.get(f"{PREFIX}CLAIM") or "email")

    @cached_property
    def _client(self) -> Any:
        return OAuth(current_app).register(
            "provider",
            client_id=self.client_id,
            client_secret=self.client_secret,
            server_metadata_url=f"{self.issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={
                "scope": "openid email profile",
                "code_challenge_method": "S256",
                "default_timeout": TIMEOUT_SECONDS,
            },
        )

    def redirect(self, back_to: str) -> Response:
        try:
            stated = self._client.load_server_metadata().get("issuer") or ""
            if stated.rstrip("/") != self.issuer.rstrip("/"):
                raise EngineError(f"the provider calls itself {stated}, and {PREFIX}ISSUER is {self.issuer}")
            response: Response = self._client.authorize_redirect(back_to)
        except requests.RequestException as error:
            raise EngineError(f"the provider at {self.issuer} did not answer ({type(error).__name__})") from None
        return response

    def identity(self) -> str:
        """Of whoever the provider has just sent back. Authlib checks the state, the nonce and the token's signature."""
        try:
            token = self._client.authorize_access_token()
            claims = token.get("userinfo") or {}
            # A provider may keep all but the subject out of the token.
            if claims and self.claim not in claims:
                more = self._client.userinfo(token=token)
                claims = more if more.get("sub") == claims["sub"] else {}
        except (AuthlibBaseError, JoseError):
            raise RefusedError("That sign-in was cancelled, or is no longer valid. Try again.") from None
        except requests.RequestException as error:
            raise EngineError(f"the provider at {self.issuer} did not answer ({type(error).__name__})") from None
        identity: object = claims.get(self.claim)
        if not identity or not isinstance(identity, str):
            raise RefusedError(f"Your organisation's sign-in did not give your {self.claim}.")
        # Many providers let anybody type in any address.
        if self.claim == "email" and claims.get("email_verified") not in (True, "true"):
            raise RefusedError(f"Your organisation's sign-in has not verified the address {identity}.")
        return identity
