import gzip
import hashlib
import threading
from fnmatch import fnmatchcase
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

from experiments.download import content_hash, main, table


def test_every_file_has_a_source_and_every_source_a_file():
    sources = table("sources.tsv")
    firsts = {
        next(one["files"] for one in sources if fnmatchcase(row["file"], one["files"])) for row in table("manifest.tsv")
    }
    assert firsts == {one["files"] for one in sources}


def test_the_public_data_are_those_of_the_manifest(public):
    present = [row for row in table("manifest.tsv")[::10] if (public / row["file"]).exists()]
    assert [content_hash(public / row["file"]) for row in present] == [row["sha256"] for row in present]


def test_downloads_are_packed_and_checked(tmp_path):
    served, folder = tmp_path / "served", tmp_path / "data"
    served.mkdir()
    (served / "same").write_bytes(b"one")
    (served / "newer").write_bytes(b"two")
    names = ("biomodels/same.xml.gz", "biomodels/newer.xml", "biomodels/gone.xml", "private/file")
    manifest = [{"file": name, "sha256": hashlib.sha256(b"one").hexdigest(), "family": ""} for name in names]
    manifest[0]["family"] = "first"
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        sources = [
            {"files": "biomodels/*", "address": f"http://127.0.0.1:{server.server_port}/{{stem}}"},
            {"files": "*", "address": "", "source": "the authors"},
        ]
        outcomes = main(["*"], manifest, sources, folder)
        server.shutdown()
    assert [outcome.split()[0] for outcome in outcomes] == ["are", "differ", "could", "have"]
    assert gzip.decompress((folder / names[0]).read_bytes()) == b"one"
    assert (folder / "biomodels/families.tsv").read_text().split() == ["model", "family", "same", "first"]
