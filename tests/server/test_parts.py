import asyncio
import sqlite3

import httpx
import pytest
import tensorflow as tf
from starlette.responses import JSONResponse

from nmt_keras_ol import InputError
from nmt_keras_ol.server.database import Database
from nmt_keras_ol.server.guard import Guard
from nmt_keras_ol.server.snapshots import Point, SnapshotFolder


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


def test_snapshots_are_thinned_and_the_newest_true_one_is_used(tmp_path):
    folder, weight = SnapshotFolder(tmp_path), tf.Variable(0)
    for updates in range(32, 3201, 32):
        folder.write(Point(updates, updates), [tf.constant(updates)])
    assert 4 <= len(list(tmp_path.iterdir())) <= 14
    (tmp_path / "3200-3200.zip").write_text("damaged")
    assert folder.restore([weight], lambda last: last) == Point(3168, 3168)
    point = folder.restore(
        [weight], lambda last: last - (last >= 3000)
    )  # Post-edit 3000 is undone.
    assert 2500 < point.updates == int(weight) < 3000


def test_a_journal_of_other_languages_or_a_newer_format_is_refused(tmp_path):
    with Database(path := tmp_path / "journal.sqlite", ("en", "fr")):
        pass
    with pytest.raises(InputError, match="post-edits from en to fr"):
        Database(path, ("en", "de"))
    sqlite3.connect(path).execute("PRAGMA user_version = 2")
    with pytest.raises(InputError, match="newer version"):
        Database(path, ("en", "fr"))
