"""The explorer's routes, and who may use them."""

import asyncio
import logging
import secrets
import threading
from collections.abc import Awaitable, Callable
from typing import Any

import orjson
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from setphrase.analysis.memory import CancelledError
from setphrase.core.errors import SetphraseError, without_credentials
from setphrase.explorer.questions import Question
from setphrase.explorer.session import Session
from setphrase.report.page import render_page, render_refusal

_MAX_BODY = 2**21
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_log = logging.getLogger(__name__)
Work = Callable[[dict[str, Any], dict[str, str], threading.Event], Response]


def _json(content: Any, status: int = 200) -> Response:
    return Response(orjson.dumps(content), status, media_type="application/json")


def _html(page: str, policy: str, status: int = 200) -> Response:
    headers = {"Content-Security-Policy": f"{policy}; frame-ancestors 'none'"}
    return HTMLResponse(page, status, headers)


def _guarded(app: ASGIApp, port: int, token: str) -> ASGIApp:
    """There is no cookie, since a browser would send it to every other port of this machine."""
    hosts = [f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")]

    def refusal(request: Request) -> Response | None:
        host = request.headers.get("host")
        if host not in hosts or request.headers.get("origin") not in (None, f"http://{host}"):
            return PlainTextResponse("The explorer answers only its own page.", 403)
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        given = request.query_params.get("token", bearer)
        if secrets.compare_digest(given.encode(errors="replace"), token.encode()):
            return None
        if request.url.path == "/":
            return _html(*render_refusal(), 403)
        return _json({"error": "Open the link that setphrase explore printed."}, 403)

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        await (refusal(Request(scope)) or app)(scope, receive, with_headers)

    return serve


async def _body(request: Request) -> dict[str, Any]:
    content = b""
    async for chunk in request.stream():
        if len(content := content + chunk) > _MAX_BODY:
            raise SetphraseError(f"A request may have {_MAX_BODY >> 20} MiB.")
    try:
        if isinstance(body := orjson.loads(content or b"{}"), dict):
            return body
    except orjson.JSONDecodeError:
        pass
    raise SetphraseError("A request is a JSON object.")


def _in_thread(work: Work, closed: threading.Event) -> Callable[[Request], Awaitable[Response]]:
    """The work is cancelled when the page hangs up."""

    async def endpoint(request: Request) -> Response:
        cancelled = threading.Event()
        try:
            terms = await _body(request), request.path_params, cancelled
            task = asyncio.ensure_future(run_in_threadpool(work, *terms))
            while not (await asyncio.wait([task], timeout=0.05))[0]:
                if closed.is_set() or await request.is_disconnected():
                    cancelled.set()
            return task.result()
        except (CancelledError, ClientDisconnect):
            return _json({"error": "Cancelled."}, 503)
        except (SetphraseError, OSError) as error:
            return _json({"error": without_credentials(str(error))}, 400)
        except Exception:
            _log.exception("The explorer failed to answer %s.", request.url.path)
            return _json({"error": "setphrase failed. Its terminal has the details."}, 500)

    return endpoint


def _typed(body: dict[str, Any], name: str, default: Any) -> Any:
    if not isinstance(value := body.get(name, default), type(default)):
        raise SetphraseError(f"{name} can't be {value!r:.40}.")
    return value


def make_app(session: Session, port: int, token: str) -> ASGIApp:
    page = render_page()

    def status(*_: object) -> Response:
        return _json(session.status())

    def ask(body: dict[str, Any], path: dict[str, str], cancelled: threading.Event) -> Response:
        question = Question(session, path["name"], _typed(body, "options", {}), cancelled)
        if form := _typed(body, "format", ""):
            return Response(question.file(form), media_type="application/octet-stream")
        return _json(question.answer(_typed(body, "offset", 0), _typed(body, "limit", 100)))

    def decide(body: dict[str, Any], *_: object) -> Response:
        session.lexicon.decide(*(_typed(body, name, "") for name in ("phrase", "status", "kind")))
        return status()

    def undo(*_: object) -> Response:
        session.lexicon.undo()
        return status()

    works: dict[str, Work] = {"status": status, "decide": decide, "undo": undo, "ask/{name}": ask}
    routes = [
        Route(f"/api/{path}", _in_thread(work, session.closed), methods=["POST"])
        for path, work in works.items()
    ]
    return _guarded(Starlette(routes=[Route("/", lambda _: _html(*page)), *routes]), port, token)
