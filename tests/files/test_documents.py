import bz2
import gzip
from pathlib import Path

import pytest

from symbio.errors import InputError
from symbio.files import documents
from symbio.files.documents import Document


def test_gzip_is_unpacked_within_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "MAX_BYTES", 1000)
    path = tmp_path / "a.gz"
    path.write_bytes(gzip.compress(b"a" * 1000))
    assert documents.read_bytes(path) == b"a" * 1000
    path.write_bytes(gzip.compress(b"a" * 1001))
    with pytest.raises(InputError, match="limit"):
        documents.read_bytes(path)
    path.write_bytes(gzip.compress(b"a" * 1000)[:-12])
    with pytest.raises(InputError, match="cut-off"):
        documents.read_bytes(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("entity", ['"text"', 'SYSTEM "secret.txt"'])
def test_entities_are_refused(entity, encoding):
    with pytest.raises(InputError, match='entity "e"'):
        _ = Document(Path("a.xml"), f"<!DOCTYPE a [<!ENTITY e {entity}>]><a>&e;</a>".encode(encoding)).xml


def test_an_outside_dtd_is_not_opened(tmp_path):
    (tmp_path / "a.dtd").write_text('<!ATTLIST a leaked CDATA "yes">')
    assert Document(tmp_path / "a.xml", f'<!DOCTYPE a SYSTEM "{tmp_path}/a.dtd"><a/>'.encode()).xml.attrib == {}


@pytest.mark.parametrize("tail", [b"", b"<b/>"])
def test_nesting_is_limited(tail):
    def nested(depth):
        return Document(Path("a.xml"), b"<r>" + b"<a>" * (depth - 1) + b"</a>" * (depth - 1) + tail + b"</r>").xml

    assert nested(documents.MAX_XML_DEPTH).tag == "r"
    for depth in (documents.MAX_XML_DEPTH + 2, 1_000_000):
        with pytest.raises(InputError, match="deep"):
            nested(depth)


def test_bzip2_is_unpacked_and_a_cut_off_file_is_named(tmp_path):
    path, packed = tmp_path / "model.xml.bz2", bz2.compress(b"<sbml/>" * 100)
    path.write_bytes(packed)
    assert (documents.read_bytes(path), documents.ending_of(path)) == (b"<sbml/>" * 100, ".xml")
    for damaged in (packed[:-9], packed[:20] + bytes(30)):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="cut-off or damaged"):
            documents.read_bytes(path)
