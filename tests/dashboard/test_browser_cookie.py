import asyncio
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from starlette.responses import Response

from kmdash.ui.browser_cookie import BrowserCookie, is_local


def cookie_set(scheme="http", method="GET", **headers):
    pairs = [
        (name.replace("_", "-").encode(), value.encode())
        for name, value in ({"accept": "text/html"} | headers).items()
    ]
    scope, sent = {"type": "http", "scheme": scheme, "method": method, "headers": pairs}, []

    async def send(message):
        sent.append(message)

    # In a thread, since the browser tests leave a loop running in this one.
    with ThreadPoolExecutor() as pool:
        pool.submit(asyncio.run, BrowserCookie(Response())(scope, None, send)).result()
    return dict(sent[0]["headers"]).get(b"set-cookie", b"").decode()


def test_a_cookie_is_new_for_each_browser_and_renewed_on_return():
    first = cookie_set()
    assert first != cookie_set()
    assert cookie_set(cookie=first.partition(";")[0]) == first


@pytest.mark.parametrize("value", ["", "abc", "../folder", "g" * 64, "a" * 65])
def test_a_malformed_cookie_is_replaced(value):
    assert re.match("kmdash_browser=[0-9a-f]{64};", cookie_set(cookie=f"kmdash_browser={value}"))


def test_only_loading_a_page_sets_it():
    assert cookie_set(accept="image/*") == cookie_set(method="POST") == ""


def test_it_is_secure_over_https_and_only_then():
    assert "Secure" not in cookie_set()
    assert cookie_set("https").endswith("; Secure")
    assert cookie_set(x_forwarded_proto="https").endswith("; Secure")
    assert cookie_set(forwarded='for=x;proto="https"').endswith("; Secure")


@pytest.mark.parametrize(
    ("headers", "address", "expected"),
    [
        ({"Host": "localhost:8501", "Origin": "http://localhost:8501"}, None, True),
        ({"Host": "127.0.0.1"}, None, True),
        ({"Host": "localhost.example.com"}, None, False),
        ({"Host": "127.0.0.1:8501", "Origin": "https://retention.example.com"}, None, False),
        ({"Host": "localhost", "X-Forwarded-For": "192.0.2.1"}, None, False),
        ({"Host": "localhost"}, "192.0.2.1", False),
        ({}, None, False),
    ],
)
def test_who_is_local(headers, address, expected):
    assert is_local(headers, address) == expected
