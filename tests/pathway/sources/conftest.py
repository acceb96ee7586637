"""Invented maps and records in KEGG's formats, and a loopback server that replays them."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from symbio.errors import InputError
from symbio.pathway import load
from symbio.pathway.remote import cache, client


@pytest.fixture(autouse=True)
def cache_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SYMBIO_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def write(tmp_path):
    def written(name, text):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return written


@pytest.fixture
def refusal():
    """Return the one line with which sources are refused."""

    def message(*sources):
        with pytest.raises(InputError) as raised:
            load(sources)
        assert "\n" not in str(raised.value)
        return str(raised.value)

    return message


class Kegg:
    @staticmethod
    def map(name, *reactions, extra=""):
        """Each reaction is (ids, substrates, products, type), the first three as words in a string."""
        keys = dict.fromkeys(key for reaction in reactions for key in f"{reaction[1]} {reaction[2]}".split())
        parts = [
            f'<entry id="c{n}" name="cpd:{key}" type="compound"><graphics name="{key}" x="{10 * n}" y="5"/></entry>'
            for n, key in enumerate(keys)
        ]
        for n, (ids, substrates, products, kind) in enumerate(reactions):
            names = " ".join(f"rn:{key}" for key in ids.split())
            sides = [f'<substrate name="cpd:{key}"/>' for key in substrates.split()]
            sides += [f'<product name="cpd:{key}"/>' for key in products.split()]
            parts += [
                f'<entry id="{n}" name="toy:g{n}" type="gene" reaction="{names}">',
                f'<graphics name="enz{n}, other..." type="line" coords="0,{n},8,{n}"/></entry>',
                f'<reaction id="{n}" name="{names}" type="{kind}">{"".join(sides)}</reaction>',
            ]
        return f'<?xml version="1.0"?>\n<pathway name="path:{name}">{"".join(parts)}{extra}</pathway>'

    @staticmethod
    def record(key, equation, definition="unnamed"):
        fields = {"ENTRY": f"{key}    Reaction", "DEFINITION": definition, "EQUATION": equation, "ENZYME": "9.9.9.9"}
        return "".join(f"{name:12}{text}\n" for name, text in fields.items()) + "///\n"

    def cache(self, key, *rest):
        cache.store(cache.record_file(key), self.record(key, *rest).encode())


@pytest.fixture
def kegg():
    return Kegg()


class Replay(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, time.monotonic()))
        reply = self.server.replies.get(self.path)
        if isinstance(reply, list):
            reply = reply.pop(0)
        if reply is None and self.path.startswith("/get/rn:"):
            keys = self.path.removeprefix("/get/").replace("rn:", "").split("+")[:10]
            reply = "".join(self.server.records.get(key, "") for key in keys) or None
        if callable(reply):
            return reply(self)
        self.answer(*((reply, "") if isinstance(reply, int) else (404, "") if reply is None else (200, reply)))

    def answer(self, status, text, **headers):
        data = text if isinstance(text, bytes) else text.encode()
        self.send_response(status)
        for name, value in ({"Content_Length": len(data)} | headers).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    """`replies` maps a path to a text, a status, a function of the handler, or a list of these to use in turn."""
    pytest.importorskip("requests")
    with ThreadingHTTPServer(("127.0.0.1", 0), Replay) as running:
        running.replies, running.records, running.requests = {}, {}, []
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        for service in ("KEGG", "BIOMODELS"):
            monkeypatch.setenv(f"SYMBIO_{service}_URL", f"http://127.0.0.1:{running.server_port}/")
        yield running
        running.shutdown()


@pytest.fixture
def hurried(monkeypatch):
    monkeypatch.setattr(client, "PAUSE", 0.001)
