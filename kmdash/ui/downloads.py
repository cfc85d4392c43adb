"""How Streamlit's server hands over downloads."""

from dataclasses import dataclass
from uuid import uuid4

from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.runtime import memory_media_file_storage as storage

from kmdash.ui.browser_cookie import is_local

_PIECE = 2**18
_id_by_content = storage._calculate_file_id


@dataclass(frozen=True)
class UncompressedDownloads:
    """Middleware that spares a download on this computer the seconds that gzip would take."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not (scope["type"] == "http" and "/media/" in scope["path"] and _is_from_here(scope)):
            await self.app(scope, receive, send)
            return

        async def send_in_pieces(message: Message) -> None:
            """Sent whole, a file would be copied several times on its way."""
            body, start = message.get("body", b""), 0
            while len(body) - start > _PIECE:
                await send({**message, "body": body[start : start + _PIECE], "more_body": True})
                start += _PIECE
            await send({**message, "body": body[start:]} if start else message)

        headers = [pair for pair in scope["headers"] if pair[0] != b"accept-encoding"]
        await self.app({**scope, "headers": headers}, receive, send_in_pieces)


def tell_large_files_apart() -> None:
    """Streamlit knows a large file by a sample of it, and would serve the one before an edit."""

    def file_id(data: bytes, mimetype: str, filename: str | None = None) -> str:
        is_sampled = len(data) > storage._PARTIAL_HASH_THRESHOLD
        return uuid4().hex if is_sampled else _id_by_content(data, mimetype, filename)

    storage._calculate_file_id = file_id


def _is_from_here(scope: Scope) -> bool:
    request = Request(scope)
    address = request.client.host if request.client else None
    return is_local(request.headers, None if address in ("127.0.0.1", "::1") else address)
