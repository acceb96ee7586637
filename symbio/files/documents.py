"""Opens the files that users name, within stated limits of size and nesting."""

from __future__ import annotations

import bz2
import gzip
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from symbio.errors import InputError

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

MAX_BYTES = 256 * 2**20
MAX_XML_DEPTH = 400
_CHUNK = 2**18


def read_bytes(path: Path, most: int | None = None) -> bytes:
    """Return a file's content or its first so many bytes, unpacked when it is packed by gzip or bzip2."""
    try:
        with path.open("rb") as stream:
            start = stream.peek(10)
            is_gzip, is_bzip2 = start.startswith(b"\x1f\x8b"), start[:3] + start[4:10] == b"BZh1AY&SY"
            content = gzip.GzipFile(fileobj=stream) if is_gzip else bz2.BZ2File(stream) if is_bzip2 else stream
            data = content.read(most or MAX_BYTES + 1)
    except (EOFError, zlib.error, OSError) as error:
        if reason := getattr(error, "strerror", None):
            raise InputError(f"{path}: {reason}.") from error
        raise InputError(f"{path} is a cut-off or damaged gzip or bzip2 file. Download or pack it again.") from error
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} holds more than {MAX_BYTES >> 20} MB, which is the limit.")
    return data


@dataclass(frozen=True)
class Document:
    """A file's content, as the readers take it."""

    path: Path
    data: bytes

    @classmethod
    def open(cls, path: Path) -> Document:
        data = read_bytes(path)
        if not (content := data.removeprefix(b"\xef\xbb\xbf")) or content.isspace():
            raise InputError(f"{path} is empty.")
        return cls(path, data)

    @property
    def name(self) -> str:
        return name_of(self.path)

    @property
    def ending(self) -> str:
        return ending_of(self.path)

    @cached_property
    def text(self) -> str:
        try:
            text = self.data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = self.data.count(b"\n", 0, error.start) + 1
            raise InputError(f"{self.path}, line {line}: this is not UTF-8 text. If it is text, save it so.") from None
        if "\0" in text:
            raise InputError(f"{self.path} is binary, not UTF-8 text. If it is text, save it as UTF-8.")
        return text

    @property
    def is_xml(self) -> bool:
        return self.data[:1000].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")[:1] == b"<"

    @cached_property
    def xml(self) -> Element:
        """The root element. Entities are refused, and nothing outside the file is ever opened."""
        from xml.etree.ElementTree import ParseError
        from xml.parsers.expat import ExpatError

        data = self.data.lstrip()
        try:
            self._refuse_entities(data)
            return self._tree(data)
        except InputError:
            raise
        except (ParseError, ExpatError, LookupError, ValueError) as error:
            cut = "" if data.rstrip().endswith(b">") else " It seems to be cut off."
            raise InputError(f"{self.path} is not well-formed XML: {error}.{cut}") from None

    def _refuse_entities(self, data: bytes) -> None:
        from xml.parsers.expat import ParserCreate

        def refuse(entity: str, *_: object) -> None:
            raise InputError(f'{self.path} declares the XML entity "{entity}". Entities are refused: remove them.')

        def stop(*_: object) -> None:
            raise StopIteration  # declarations can only come before the first element

        parser = ParserCreate()
        parser.EntityDeclHandler, parser.StartElementHandler = refuse, stop
        try:
            parser.Parse(data, True)
        except StopIteration:
            return

    def _tree(self, data: bytes) -> Element:
        from xml.etree.ElementTree import TreeBuilder, XMLParser

        too_deep = InputError(f"{self.path} nests XML elements more than {MAX_XML_DEPTH} deep, which is the limit.")
        builder = TreeBuilder()
        holder = builder.start("document", {})
        parser = XMLParser(target=builder)
        for start in range(0, len(data), _CHUNK):
            parser.feed(data[start : start + _CHUNK])
            # The elements still open are the last child's last children: this stops a deep file early.
            element, depth = holder, 0
            while len(element):
                element, depth = element[-1], depth + 1
            if depth > MAX_XML_DEPTH:
                raise too_deep
        parser.close()
        level = [holder]
        for _ in range(MAX_XML_DEPTH + 1):
            level = [child for element in level for child in element if len(child)]
            if not level:
                return holder[0]
        raise too_deep


def _unpacked(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in (".gz", ".bz2") else path


def name_of(path: Path) -> str:
    """Return "model" for model.xml and for model.xml.gz."""
    return _unpacked(path).stem


def ending_of(path: Path) -> str:
    """Return ".xml" for model.XML and for model.xml.gz."""
    return _unpacked(path).suffix.lower()


def local_name(tag: str) -> str:
    """Return an XML tag or attribute without its namespace."""
    return tag.rpartition("}")[2]
