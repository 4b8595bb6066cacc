"""Call states as encrypted and signed text, so that a server can leave them with its clients."""

import base64
import hmac
import json
import os
import secrets
import tempfile
from contextlib import suppress
from typing import Any

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from platformdirs import user_state_path

from sayagain.errors import InputError
from sayagain.runtime.state import StateError

VARIABLE = "SAYAGAIN_SECRET"
SHORTEST_SECRET = 16
_ENCRYPTED = b"\x01"
"""The first byte of an encrypted state. One that is only signed begins with the { of its JSON."""
_NONCE_BYTES = 12


class Signer:
    def __init__(self, secret: str | None = None) -> None:
        """By default the secret is the environment's, or else this user's own, made on first use."""
        self._key = os.fsencode(secret or os.environ.get(VARIABLE) or _stored_secret())
        if len(self._key) < SHORTEST_SECRET:
            raise InputError(f"the secret ({VARIABLE}) must have at least {SHORTEST_SECRET} characters")
        self._cipher = AESGCM(hmac.digest(self._key, b"encryption", "sha256"))

    def seal(self, state: dict[str, Any]) -> str:
        nonce, text = secrets.token_bytes(_NONCE_BYTES), json.dumps(state, separators=(",", ":")).encode()
        body = base64.urlsafe_b64encode(_ENCRYPTED + nonce + self._cipher.encrypt(nonce, text, None)).decode()
        return f"{body}.{self._signature(body)}"

    def unseal(self, token: str) -> dict[str, Any]:
        """Return the state, or raise `StateError` if a server with this secret did not seal it."""
        body, _, signature = token.rpartition(".")
        if not token.isascii() or not hmac.compare_digest(signature, self._signature(body)):
            raise StateError("the state was altered, or comes from a server with another secret")
        text = base64.urlsafe_b64decode(body)
        if text.startswith(_ENCRYPTED):  # states of version 1 were only signed
            sealed = text.removeprefix(_ENCRYPTED)
            text = self._cipher.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None)
        return json.loads(text)

    def _signature(self, body: str) -> str:
        return hmac.new(self._key, body.encode(), "sha256").hexdigest()


def _stored_secret() -> str:
    path = user_state_path("sayagain") / "secret"
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            # Linked in whole and never replaced, so that servers which start together agree.
            with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
                draft.write(secrets.token_hex(32))
                draft.flush()
                os.link(draft.name, path)
        secret = path.read_text(encoding="ascii", errors="replace").strip()
    except OSError as error:
        raise InputError(f"cannot keep a secret here ({error.strerror}); set {VARIABLE}", path) from None
    if len(secret) < SHORTEST_SECRET:
        raise InputError("the secret is damaged; delete this file to get a new one", path)
    return secret
