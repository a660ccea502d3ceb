"""The review's page, served on loopback to whoever has its address."""

import json
import os
import re
import secrets
import socketserver
import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from importlib.resources import files
from typing import Any

from mtp_core.base.errors import MtpError, UsageError
from mtp_core.base.files import PathLike
from mtp_core.review.sitting import AnsweredElsewhere, Sitting

_PAGE = files("mtp_core.review") / "page"
_ASSETS = {
    "": (_PAGE / "index.html", "text/html"),
    "style.css": (files("mtp_core.views") / "html" / "templates" / "style.css", "text/css"),
    "review.css": (_PAGE / "review.css", "text/css"),
    **{
        f"{name}.js": (_PAGE / f"{name}.js", "text/javascript")
        for name in ("main", "parts", "speech", "draft", "notes")
    },
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "media-src blob:; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
# With any port, since a tunnel may have another.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
_PORTS = range(20_000, 30_000)
_MOST_BODY_BYTES = 2**20

Reply = tuple[HTTPStatus, bytes, str]


class ReviewServer(socketserver.ThreadingTCPServer):
    """Call `serve_forever`, and open `address`."""

    daemon_threads = True
    request_queue_size = 64
    allow_reuse_address = os.name != "nt"  # There it would let two servers have one port.

    def __init__(self, path: PathLike) -> None:
        self.sitting = Sitting(path)
        self.token = secrets.token_urlsafe(24)
        # A browser keeps unsent typing by port, so a review has the same port each time if that is free.
        try:
            super().__init__(("127.0.0.1", _PORTS[int(self.sitting.id, 16) % len(_PORTS)]), _Handler)
        except OSError:
            super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_address[1]}/{self.token}/"

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # A tab was closed.
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: ReviewServer
    timeout = 60

    def do_GET(self) -> None:
        status, content, media_type = self._reply()
        self.send_response_only(status)
        for name, value in {**_HEADERS, "Content-Type": media_type, "Content-Length": str(len(content))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        """A request's line holds the token."""

    def _reply(self) -> Reply:
        token, slash, route = self.path.partition("?")[0].removeprefix("/").partition("/")
        if not (self._is_from_the_page(route) and secrets.compare_digest(token.encode(), self.server.token.encode())):
            return _text(HTTPStatus.FORBIDDEN, "Open the address that `mtp review` printed. It is new at each start.")
        if not slash:
            return _text(HTTPStatus.NOT_FOUND, "The address ends with a slash.")
        try:
            return self._change(route) if self.command == "POST" else self._fetch(route)
        except AnsweredElsewhere:
            return _json(self.server.sitting.overview(), HTTPStatus.CONFLICT)
        except KeyError:
            return _text(HTTPStatus.NOT_FOUND, "The review has no such thing.")
        except MtpError as error:
            return _text(HTTPStatus.UNPROCESSABLE_ENTITY, str(error))
        except OSError as error:
            return _text(HTTPStatus.INTERNAL_SERVER_ERROR, f"{error.filename}: {error.strerror}")

    def _is_from_the_page(self, route: str) -> bool:
        """Another site may link to the page, and do no more. Its name may have been pointed at loopback."""
        host = self.headers.get("Host", "")
        return (
            _LOOPBACK.fullmatch(host) is not None
            and self.headers.get("Origin") in (None, f"http://{host}")
            and (not route or self.headers.get("Sec-Fetch-Site") in (None, "same-origin", "none"))
        )

    def _fetch(self, route: str) -> Reply:
        sitting = self.server.sitting
        match route.split("/"):
            case ["review"]:
                return _json(sitting.overview())
            case ["clip", key] if sitting.is_speech:
                return HTTPStatus.OK, sitting.clip(key), "audio/wav"
            case ["evidence", key] if not sitting.is_speech:
                return _json(sitting.evidence(key))
        file, media_type = _ASSETS[route]
        return HTTPStatus.OK, file.read_bytes(), f"{media_type}; charset=utf-8"

    def _change(self, route: str) -> Reply:
        sitting = self.server.sitting
        match route, self._body():
            case "answer", {"key": str(key), "answer": str(answer), "was": str() | None as was}:
                sitting.answer(key, _well_formed(answer), was)
            case "reviewer", {"name": str(name)} if name.strip():
                sitting.sign(_well_formed(name.strip()))
            case _:
                raise UsageError("this is neither an answer nor a name")
        return _json(sitting.overview())

    def _body(self) -> object:
        try:
            if not 0 <= (length := int(self.headers.get("Content-Length", ""))) <= _MOST_BODY_BYTES:
                raise UsageError(f"an answer may have up to {_MOST_BODY_BYTES:,} bytes")
            return json.loads(self.rfile.read(length))
        except UsageError:
            raise
        except (ValueError, RecursionError):
            return None


def _well_formed(text: str) -> str:
    """A browser's text may hold half of a surrogate pair."""
    return text.encode(errors="replace").decode()


def _text(status: HTTPStatus, message: str) -> Reply:
    return status, message.encode(errors="replace"), "text/plain; charset=utf-8"


def _json(value: object, status: HTTPStatus = HTTPStatus.OK) -> Reply:
    return status, json.dumps(value).encode(), "application/json"
