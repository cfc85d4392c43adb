"""Which browser a visitor is, by a cookie, and whether it is on this computer."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

COOKIE = "kmdash_browser"
_LIFETIME_SECONDS = 400 * 86400  # The longest that browsers allow. Each visit renews it.
_WELL_FORMED = re.compile(r"[0-9a-f]{64}")
_LOCAL = re.compile(r"(https?://)?(localhost|127\.0\.0\.1)(:\d+)?", re.I)
_FROM_A_PROXY = re.compile(r"forwarded|via|x-real-ip|x-forwarded-.*", re.I)


@dataclass(frozen=True)
class BrowserCookie:
    """Middleware that sets or renews the cookie with each page that is loaded."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.append("set-cookie", _cookie_for(Request(scope)))
                headers.append("cache-control", "private")  # No proxy may hand it to another.
            await send(message)

        await self.app(scope, receive, send_with_cookie if is_page_load(scope) else send)


def visitors_cookie() -> str | None:
    return _well_formed(st.context.cookies)


def visitor_is_local() -> bool:
    return is_local(st.context.headers, st.context.ip_address)


def is_local(headers: Mapping[str, str], remote_address: str | None) -> bool:
    """A proxy may rewrite Host and add nothing, but Origin is what the browser itself sees."""
    host = headers.get("Host", "")
    return (
        remote_address is None
        and all(_LOCAL.fullmatch(name) for name in (host, headers.get("Origin", host)))
        and not any(map(_FROM_A_PROXY.fullmatch, headers))
    )


def is_page_load(scope: Scope) -> bool:
    # Other requests can come without the cookie that the browser has, and would replace it.
    if scope["type"] != "http" or scope["method"] != "GET":
        return False
    return "text/html" in Request(scope).headers.get("accept", "")


def _cookie_for(request: Request) -> str:
    value = _well_formed(request.cookies) or secrets.token_hex(32)
    cookie = f"{COOKIE}={value}; Max-Age={_LIFETIME_SECONDS}; Path=/; HttpOnly; SameSite=Lax"
    return f"{cookie}; Secure" if _is_over_https(request) else cookie


def _is_over_https(request: Request) -> bool:
    headers = request.headers
    return (
        request.scope["scheme"] == "https"
        or headers.get("x-forwarded-proto", "").lower().startswith("https")
        or "proto=https" in headers.get("forwarded", "").lower().replace('"', "")
        or st.get_option("browser.serverPort") == 443
    )


def _well_formed(cookies: Mapping[str, str]) -> str | None:
    value = cookies.get(COOKIE)
    return value if isinstance(value, str) and _WELL_FORMED.fullmatch(value) else None
