"""The studio's server. It listens on loopback, and answers only its own page.

The address holds a secret, which keeps out other users of the machine. The host's name is checked against
DNS rebinding, and the origin against other sites' pages.
"""

import hmac
import json
import logging
import secrets
from concurrent.futures import CancelledError
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from sayagain.inputs import limits
from sayagain.report.output import policy_and_report
from sayagain.studio.actions import ACTIONS, OUTPUT, Studio
from sayagain.studio.folder import TaskFolder

LARGEST_REQUEST = 2 * limits.TASK_BYTES
_LOOPBACK = "127.0.0.1"
_SCRIPTS = {path.name: path for path in Path(__file__).with_name("scripts").glob("*.js")}
_NO_SCRIPTS = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
)
_OWN_SCRIPTS = f"{_NO_SCRIPTS}; script-src 'self'; connect-src 'self'; media-src data:"


class StudioServer(ThreadingHTTPServer):
    """Serves the page for one task file at `address`, once `serve_forever` is called."""

    def __init__(self, task_file: Path, port: int = 0) -> None:
        self.studio, self.prefix = Studio(TaskFolder(task_file)), f"/{secrets.token_urlsafe(16)}/"
        super().__init__((_LOOPBACK, port), _Handler)
        self.hosts = {f"{name}:{self.server_port}" for name in (_LOOPBACK, "localhost")}
        self.address = f"http://{_LOOPBACK}:{self.server_port}{self.prefix}"

    def server_close(self) -> None:
        self.studio.stop_training()
        super().server_close()


class _Handler(BaseHTTPRequestHandler):
    server: StudioServer
    timeout = 60

    def do_GET(self) -> None:
        name, studio = self._own_request(), self.server.studio
        if name == "":
            self._send("text/html", studio.page().encode(), _OWN_SCRIPTS)
        elif name in _SCRIPTS:
            self._send("text/javascript", _SCRIPTS[name].read_bytes())
        elif name == "report":
            try:
                report = studio.folder.path(str(policy_and_report(Path(OUTPUT))[1])).read_bytes()
            except (ValueError, OSError):
                return self._refuse(HTTPStatus.NOT_FOUND, "There is no report in the task's folder.")
            self._send("text/html", report)
        elif name is not None:
            self._refuse(HTTPStatus.NOT_FOUND, "There is no such page.")

    def do_POST(self) -> None:
        if (name := self._own_request()) is None:
            return
        length = self.headers.get("Content-Length", "")
        if name not in ACTIONS:
            self._refuse(HTTPStatus.NOT_FOUND, "There is no such action.")
        elif self.headers.get_content_type() != "application/json" or not length.isdecimal():
            self._refuse(HTTPStatus.BAD_REQUEST, "Send JSON, with its length.")
        elif len(length) > 12 or int(length) > LARGEST_REQUEST:
            most = LARGEST_REQUEST // limits.MEGABYTE
            self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"This is larger than the limit of {most} MB.")
        else:
            self._send("application/json", json.dumps(self._act(name, self.rfile.read(int(length)))).encode())

    def log_message(self, format: str, *arguments: Any) -> None:
        """Print nothing, since a path holds the secret."""

    def _own_request(self) -> str | None:
        """Return the path after the secret, or refuse the request and return None."""
        host, prefix = self.headers.get("Host", ""), self.server.prefix
        is_own = (
            host in self.server.hosts
            and self.headers.get("Origin", f"http://{host}") == f"http://{host}"
            and self.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
            and hmac.compare_digest(self.path[: len(prefix)].encode(), prefix.encode())
        )
        if is_own:
            return self.path.removeprefix(prefix)
        self._refuse(HTTPStatus.FORBIDDEN, "Open the whole address that sayagain studio printed.")
        return None

    def _act(self, name: str, body: bytes) -> dict[str, Any]:
        """Carry out an action. A user's mistake is an ordinary reply, which the page shows in its place."""
        try:
            arguments = json.loads(body)
            if not isinstance(arguments, dict):
                return {"error": "the request must be an object"}
            return ACTIONS[name](self.server.studio, **arguments)
        except CancelledError:
            return {"outdated": True}
        except ValidationError:
            return {"error": "the request does not have what this action takes"}
        except (ValueError, OSError) as error:
            return {"error": self.server.studio.message(error)}
        except Exception:
            logging.getLogger("sayagain").exception("The studio failed at %s", name)
            return {"error": "the studio failed; the terminal has the details"}

    def _refuse(self, status: HTTPStatus, cause: str) -> None:
        self._send("text/plain", cause.encode(), status=status)

    def _send(
        self, kind: str, body: bytes, policy: str = _NO_SCRIPTS, status: HTTPStatus = HTTPStatus.OK
    ) -> None:
        headers = {
            "Content-Type": f"{kind}; charset=utf-8",
            "Content-Length": str(len(body)),
            "Content-Security-Policy": policy,
            "X-Content-Type-Options": "nosniff",
            "Referrer-Policy": "same-origin",
            "Cache-Control": "no-store",
        }
        with suppress(ConnectionError):  # the page was closed
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)
