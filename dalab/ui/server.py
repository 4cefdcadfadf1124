"""What the server does beside Streamlit: a cookie for each browser, and Plotly's script."""

import ipaddress
import re
import secrets
from importlib.util import find_spec
from pathlib import Path

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dalab import serve
from dalab.projects.limits import Limits
from dalab.ui.internals import ActionsInTurn

COOKIE, SECRET = "dalab-browser", re.compile(r"[0-9a-f]{64}")
COOKIE_SECONDS = 400 * 24 * 3600  # the most that browsers allow; each visit renews it


def is_hosted() -> bool:
    """Whether others than this computer's user may visit."""
    address = st.get_option("server.address") or "0.0.0.0"
    try:
        local = ipaddress.ip_address(address).is_loopback
    except ValueError:
        local = address == "localhost"
    return serve.hosted or not local


def limits() -> Limits:
    return Limits.of(is_hosted())


class BrowserCookie:
    """Gives each browser a secret, to which its projects belong."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if (
                    headers.get("content-type", "").startswith("text/html")
                    or message["status"] == 304
                ):
                    headers.append("set-cookie", _cookie(Request(scope)))
                    headers["cache-control"] = "private, no-cache"  # so no proxy passes it on
            await send(message)

        is_page = scope["type"] == "http" and "text/html" in Request(scope).headers.get(
            "accept", ""
        )
        await self.app(scope, receive, send_with_cookie if is_page else send)


def _cookie(request: Request) -> str:
    secret = request.cookies.get(COOKIE, "")
    secret = secret if SECRET.fullmatch(secret) else secrets.token_hex(32)
    secure = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
    options = f"Max-Age={COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Lax{'; Secure' * secure}"
    return f"{COOKIE}={secret}; {options}"


def _plotly(request: Request) -> FileResponse:
    spec = find_spec("plotly")
    assert spec and spec.origin
    script = Path(spec.origin).with_name("package_data") / "plotly.min.js"
    return FileResponse(script, headers={"Cache-Control": "max-age=86400"})


ROUTES = [Route("/{base:path}dalab-plotly.js", _plotly)]
MIDDLEWARE = [Middleware(BrowserCookie), Middleware(ActionsInTurn)]
