"""Antimony, the text form of SBML that Tellurium uses. libAntimony translates it."""

from __future__ import annotations

import re

from symbio.errors import InputError, import_extra
from symbio.files.documents import Document
from symbio.pathway.model import Pathway
from symbio.pathway.sbml.document import check_formulas
from symbio.pathway.sbml.reader import read_sbml

_NOT_CODE = re.compile(r'```.*?```|"[^"\n]*"|/\*.*?\*/|(?://|#)[^\n]*', re.DOTALL)


def read_antimony(document: Document, details: bool = True) -> Pathway:
    code = _NOT_CODE.sub(" ", document.text)
    if re.search(r"\bimport\b", code):
        raise InputError(f"{document.path} imports another file, which symbio does not open. Paste that model in.")
    # A comma also parts the names of a declaration, which may be long.
    check_formulas(document, re.split(r"[;\n]", re.sub(r"(\\|\.\.\.)\s*\n|,", " ", code)))
    antimony = import_extra("antimony", "antimony")
    try:
        if antimony.loadAntimonyString(document.text) < 0:
            cause = " ".join(antimony.getLastError().replace("model string", "it").split())
            raise InputError(f"{document.path} cannot be read as Antimony. {cause[:400]}")
        sbml = antimony.getSBMLString(antimony.getMainModuleName())
    finally:
        antimony.clearPreviousLoads()
    if not sbml:
        raise InputError(f"{document.path} holds no model that Antimony can write as SBML.")
    return read_sbml(Document(document.path, sbml.encode()), details)
