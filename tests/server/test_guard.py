import asyncio

import httpx
import pytest
from starlette.responses import JSONResponse

from nmt_keras_ol.server.guard import Guard


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "[::1]:8000", "Origin": "http://[::1]:8000"}, 200),
        ({"Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "rebound.test", "Sec-Fetch-Site": "same-origin"}, 403),
        ({"Origin": "http://localhost:9000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
    ],
)
def test_with_no_key_only_this_machines_own_pages_and_tools_pass(headers, status):
    transport = httpx.ASGITransport(Guard(JSONResponse({}), has_key=False))
    client = httpx.AsyncClient(transport=transport, base_url="http://localhost:8000")
    for method in ("GET", "POST"):
        answer = asyncio.run(client.request(method, "/translate", headers=headers))
        assert answer.status_code == status
        assert "access-control-allow-origin" not in answer.headers
