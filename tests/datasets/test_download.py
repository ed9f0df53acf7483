import hashlib
import os
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from mltoolkit.datasets import CATALOGUE, fetch, load
from mltoolkit.datasets.catalogue import benchmarks
from mltoolkit.datasets.catalogue.entry import CatalogueEntry, RemoteFile

BODY = b"@relation 'r: -C -1'\n@attribute x real\n@attribute y {0,1}\n@data\n5,1\n6,0\n"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        status, body, length = self.server.first.pop() if self.server.first else self.server.reply
        self.send_response(status)
        self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    """A loopback server, and a catalogue set `toy` that it serves."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("time.sleep", lambda _: None)  # between attempts
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.first, server.reply = [], [], (200, BODY, len(BODY))
        server.url = f"http://127.0.0.1:{server.server_port}/toy.arff"
        remote = RemoteFile("toy.arff", server.url, hashlib.sha256(BODY).hexdigest())
        monkeypatch.setitem(benchmarks._ENTRIES, "toy", CatalogueEntry("Nobody", "text", (remote,)))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_file_is_downloaded_once(server, tmp_path):
    data = load("toy", data_dir=tmp_path / "new")
    assert (data.X.tolist(), data.Y.tolist()) == ([[5], [6]], [[1], [0]])
    assert fetch("toy", tmp_path / "new") == [tmp_path / "new" / "toy" / "toy.arff"]
    assert server.requests == ["/toy.arff"]


def test_a_download_is_tried_again_and_others_may_read_it(server, tmp_path):
    server.first = [(503, b"", 0), (200, BODY[:-4], len(BODY))]
    before = os.umask(0o022)
    try:
        (path,) = fetch("toy", tmp_path)
    finally:
        os.umask(before)
    assert (path.read_bytes(), path.stat().st_mode & 0o777, len(server.requests)) == (BODY, 0o644, 3)


def test_file_in_the_environments_folder_needs_no_request(server, tmp_path, monkeypatch, write):
    monkeypatch.setenv("MLTOOLKIT_DATA", str(tmp_path))
    (tmp_path / "toy").mkdir()
    path = write(BODY, "toy/toy.arff")
    assert fetch("toy") == [path]
    assert server.requests == []


@pytest.mark.parametrize(
    "reply",
    [(200, BODY[:-4], len(BODY)), (200, BODY.replace(b"5", b"7"), len(BODY)), (404, b"", 0)],
    ids=["truncated", "corrupt", "not found"],
)
def test_failed_download_leaves_nothing_and_says_what_to_put_where(reply, server, tmp_path):
    server.reply = reply
    with pytest.raises(ValueError, match="download failed") as failure:
        fetch("toy", tmp_path)
    assert server.url in str(failure.value)
    assert f"save it as {tmp_path / 'toy' / 'toy.arff'}" in str(failure.value)
    assert list((tmp_path / "toy").iterdir()) == []


def test_wrong_file_is_neither_used_nor_replaced(server, tmp_path, write):
    (tmp_path / "toy").mkdir()
    path = write(BODY + b"7,1\n", "toy/toy.arff")
    with pytest.raises(ValueError, match="is not the catalogue's file"):
        load("toy", data_dir=tmp_path)
    assert (path.read_bytes(), server.requests) == (BODY + b"7,1\n", [])


def test_every_address_is_pinned_to_a_commit():
    for remote in (remote for entry in CATALOGUE.values() for remote in entry.files):
        assert re.fullmatch(rf"https://\S+/[0-9a-f]{{40}}/(\S+/)?{re.escape(remote.name)}", remote.url)
        assert re.fullmatch("[0-9a-f]{64}", remote.sha256)
