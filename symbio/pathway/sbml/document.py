"""Brings any SBML file to one form: flat, and of Level 2 or 3. libSBML is loaded only for Level 1 and comp."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from symbio.errors import InputError
from symbio.files.documents import Document

_COMP = "{http://www.sbml.org/sbml/level3/version1/comp/version1}"
MAX_SUBMODELS = 10_000
MAX_LONGEST = 20
MAX_OPERATORS, MAX_BRACKETS = 1000, 100
"""In one formula that libSBML or libAntimony reads. Their memory grows with the square of these, until they crash."""


def plain_document(document: Document) -> tuple[Document, list[str]]:
    """Return a document that the reader can walk, and a note on what was done to it."""
    root = document.xml
    if root.get("level") == "1":
        check_formulas(document, (element.get("formula", "") for element in root.iter()))
        source = _parse(document)
        _check(document, source, source.setLevelAndVersion(2, 4, False), "is SBML Level 1 that cannot be read")
        return _rewritten(document, source), []
    if root.find(f"{{*}}model/{_COMP}listOfSubmodels/*") is None:
        return document, []
    import libsbml

    count = _Hierarchy(document).submodels(document, None, ())
    source = _parse(document)
    source.setConsistencyChecks(libsbml.LIBSBML_CAT_UNITS_CONSISTENCY, False)
    source.setLocationURI(f"file:{document.path.resolve()}")
    options = libsbml.ConversionProperties()
    options.addOption("flatten comp", True)
    options.addOption("performValidation", True)  # without it, an invalid file can kill the process
    _check(document, source, source.convert(options) == 0, "has submodels that cannot be flattened")
    return _rewritten(document, source), [f"Flattened {count} submodel(s); their ids read submodel__id."]


def check_formulas(document: Document, texts: Iterable[str]) -> None:
    """Refuse formulas in text that are too long or too deep for the libraries that parse such."""
    total = 0
    for text in filter(None, texts):
        if max(accumulate(1 if mark == "(" else -1 for mark in re.findall(r"[()]", text)), default=0) > MAX_BRACKETS:
            raise InputError(f"{document.path} has brackets over {MAX_BRACKETS} deep, which is the limit.")
        operators = sum(map(text.count, "+-*/^,(!<>=&|%"))
        if operators > MAX_OPERATORS:
            raise _too_long(document)
        total += operators**2
        if total > MAX_LONGEST * MAX_OPERATORS**2:
            cause = f"the limit is the equal of {MAX_LONGEST} with {MAX_OPERATORS:,} operators"
            raise InputError(f"{document.path} has too many long formulas: {cause}.")


def _too_long(document: Document) -> InputError:
    return InputError(f"{document.path} has a formula of over {MAX_OPERATORS:,} operators, which is the limit.")


def _parse(document: Document) -> Any:
    import libsbml

    return libsbml.readSBMLFromString(document.text.lstrip())


def _check(document: Document, source: Any, succeeded: bool, problem: str) -> None:
    if not succeeded or source.getModel() is None:
        errors = [source.getError(index) for index in range(source.getNumErrors())]
        causes = [" ".join(error.getMessage().split()) for error in errors if error.isError() or error.isFatal()]
        raise InputError(f"{document.path} {problem}. {causes[0] if causes else 'libSBML gives no cause.'}")


def _rewritten(document: Document, source: Any) -> Document:
    import libsbml

    return Document(document.path, libsbml.writeSBMLToString(source).encode())


class _Hierarchy:
    """Checks the files and the size of a comp model before libSBML, which has no limits, opens them."""

    def __init__(self, top: Document) -> None:
        self.top = top
        self.files = {top.path.resolve(): top}
        self.count = 0
        self._open_all(top)

    def submodels(self, document: Document, model_id: str | None, above: tuple[tuple[Path, str | None], ...]) -> int:
        here = (document.path.resolve(), model_id)
        if here in above:
            raise InputError(f'{self.top.path}: the submodel "{model_id}" contains itself.')
        models = {_attribute(one, "id"): one for one in _models(document.xml)}
        if len(models) < len(list(_models(document.xml))):
            raise InputError(f"{document.path} defines two models with the same id. Rename one.")
        model = document.xml.find("{*}model") if model_id is None else models.get(model_id)
        if model is None:
            raise InputError(f'{document.path} defines no model "{model_id}", which a submodel refers to.')
        if source := _attribute(model, "source"):
            return self.submodels(self._open(document, source), _attribute(model, "modelRef"), (*above, here))
        for submodel in model.iterfind(f"{_COMP}listOfSubmodels/{_COMP}submodel"):
            self.count += 1
            if self.count > MAX_SUBMODELS:
                raise InputError(f"{self.top.path} has more than {MAX_SUBMODELS:,} submodels, which is the limit.")
            self.submodels(document, _attribute(submodel, "modelRef") or "", (*above, here))
        return self.count

    def _open(self, document: Document, source: str) -> Document:
        path = (document.path.parent / unquote(source.removeprefix("file:"))).resolve()
        if not path.is_relative_to(self.top.path.resolve().parent) or not path.is_file():
            raise InputError(
                f'{document.path} takes a submodel from "{source}", which is not a file in its folder. '
                "Put that file beside it, and refer to it by its name."
            )
        if path not in self.files:
            self.files[path] = Document.open(path)
            self._open_all(self.files[path])
        return self.files[path]

    def _open_all(self, document: Document) -> None:
        if any(len(operation) > MAX_OPERATORS for operation in document.xml.iterfind(".//{*}apply")):
            raise _too_long(document)
        check_formulas(document, (element.get("formula", "") for element in document.xml.iter()))
        for external in document.xml.iter(f"{_COMP}externalModelDefinition"):
            self._open(document, _attribute(external, "source") or "")


def _models(root: Element) -> Iterator[Element]:
    yield from root.iterfind("{*}model")
    yield from root.iterfind(f"{_COMP}listOfModelDefinitions/*")
    yield from root.iterfind(f"{_COMP}listOfExternalModelDefinitions/*")


def _attribute(element: Element, name: str) -> str | None:
    return element.get(_COMP + name, element.get(name))
