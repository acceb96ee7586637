"""What the words in a header mean.

>>> role_of("Cell line"), role_of("HMDB ID"), role_of("medMz"), role_of("Retention Time"), role_of("WT_1")
('condition', 'id', 'ion', 'ignored', None)
>>> read_heading("G6P (mM) SD")
Heading(stem='G6P', unit='mM', statistic='spread')
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from symbio.chemistry.units import canonical, kind, split_unit
from symbio.files.tables import word
from symbio.measurements.model import Role
from symbio.measurements.reader.times import time_rank
from symbio.patterns import lazy

_COMPOUND = "(metabolite|compound|molecule|analyte|biochemical|chemical|substance|component)"
NAME_HEADERS = (
    rf"metaboliteidentification|({_COMPOUND}|precursor|species|feature|refmet)name|rowidentity.*|.+compoundname"
    r"|accepteddescription",
    rf"{_COMPOUND}s?|observable(id)?|variable|hits?",
    r"names?",
    rf"({_COMPOUND}|species|feature)ids?|features?|species",
    r"id",
)
"""In order of preference."""
_MEASURE = (
    "(row|med|mean|avg|average|calc|calculated|exact|mono|monoisotopic|neutral|molecular|expected|observed|measured"
    "|theoretical|reference|precursor|product|fragment|parent|best|apex|delta|min|max|peak|quant|explicit|start|end)*"
)
EXCLUDED, INCLUDED = "excluded?|outliers?|omit(ted)?|discard(ed)?", "used?|included?|keep"
"""What heads a column of yes and no that says which rows count."""
_ROLES: dict[Role, str] = {
    "name": "|".join(NAME_HEADERS),
    "id": r"(group)?(hmdb|kegg|chebi|pubchem|bigg)(compound)?(c?ids?|number|no|entry|accession)?|inchikey"
    r"|databaseidentifier|cid",
    "time unit": r"timeunits?",
    "unit": r"(value|conc|concentration)?units?",
    "stimulus": r"stimulus",
    "condition": r"(simulation|experimental|sample|study|treatment)?(condition|group)(s|ing|id|name|desc(ription)?"
    r"|label|number)?|experiment|strain|genotype|treatment|medium|dose|cell(line|type)|class|label|factors?"
    r"|phenotype|diagnosis|disease|status|outcome|diet|tissue|mutant|knock(out|down)|perturbation"
    r"|comparison|contrast|numerator|denominator",
    "type": r"(sample|file|isotopelabel|injection)type",
    "sample": r"(parent|client)?samples?(id|name|no|number|identifi(er|cation)|code)?|replicatename"
    r"|(data|raw)?file(name)?|clientidentifier|injectionname",
    "replicate": r"(bio(logical)?|tech(nical)?)?rep(licate|eat)?s?(no|number|id)?"
    r"|(flask|well|run|reactor|culture|mouse|rat|animal|subject|patient|donor|individual)(id|no|number)?",
    "isotope": r"(mass)?isotop(?!eratio).*|mid|(13|15)?[cnhdo](13|15)?(label|atoms)|(n|number(of)?)(13c|labels?)"
    r"|label(l?ed|ling).*|massshift",
    "ion": rf"{_MEASURE}(mz|masstocharge|adduct)(name|type)?|(fragment|quant(ifier)?|reference)?ion"
    r"|ion(ization)?mode|transition|polarity|mode|platform|derivative",
    "direction": r"direction(ofchange)?|up(or)?down|regulat(ion|ed)|trend",
    "statistic": r"statistic",
    "ignored": rf"{_MEASURE}(rt|retention(time|index)?|ri|mass|mw|weight|ccs|ppm|fwhm|width|charge)"
    r"(min|max|med|minutes|s|sec|da|ppm|diff|error)*|sn(r|ratio)?|signal(to)?noise(ratio)?|noise|background"
    r"|notes?|comments?|remarks?|description|operator|index|row|no|nr|unnamed0|(batch|plate)[a-z]*|sex|gender"
    r"|site|cent(re|er)|ethnicity|race|smok(er|ing)|cage"
    r"|(run|injection)order|(injection|acqui(red|sition)|run)(time|date|volume)|cas|chemspider|smiles|inchi|taxid"
    r"|.*(?<!z)(score|quality|rating|pathway|sortorder|formula)s?|.*peakcount|n?peaks|reliability|databaseversion"
    r"|smallmoleculeabundance.*|(area|height|intensity)(max|min)|ms2|fill|purity|recovery|tailing|a?symmetry"
    r"|(detection|missing)(rate|values?|frequency)?|l?lo[dq]|uloq"
    r"|(odds|hazard|isotope|ion|qual(ifier)?|12c13c)ratio.*|(is|istd|internalstandard)(peak)?(area|height|response)"
    r"|(actual|expected|nominal)conc(entration)?|abundance(variation)?studyvariable.*|.*range(min|max)"
    r"|.*(similarity|dotproduct|confidence|matchfactor)|library(hit|match)|(msi|annotation)level"
    rf"|{EXCLUDED}|{INCLUDED}"
    r"|rank|carbons|sign|df|(seof|mean)?difference|effectsize|cohensd|slope",
}
_ROLE = {role: lazy(pattern) for role, pattern in _ROLES.items()}

Statistic = Literal["value", "mean", "replicate", "spread", "sem", "count", "other"]
_STATISTICS: dict[Statistic, str] = {
    "spread": r"s\.?d\.?|std\.?(?:[ _]?dev\.?)?|st\.?[ _]?dev|standard[ _]deviation",
    "sem": r"std\.?[ _]?err(?:or)?\.?|standard[ _]error|s\.?e\.?m?\.?|err(?:or)?",
    "mean": r"mean|average|avg|median",
    "replicate": r"(?:bio)?rep(?:licate|l)?[ _.#-]*(?:\d+|[a-h])|#\d+|(?<=:)y\d+",
    "other": r"%?[ _]?(?:cv|rsd)[ _]?%?|ci(?:95)?|95%[ _]?ci|(?:lower|upper)(?: limit)?|[pq][ _.-]?val(?:ue)?|fdr",
    "count": r"n",
}
_ALONE = {name: lazy(pattern, re.I) for name, pattern in _STATISTICS.items()}
_AFTER = {name: lazy(rf"(.*?\S)[ _.,:±+-]*[ _.:(\[+-](?:{it})[)\]]?", re.I) for name, it in _STATISTICS.items()}
_BEFORE = {name: lazy(rf"(?:{it})[ _.:]+(?:of )?(.+)", re.I) for name, it in _STATISTICS.items() if it != "n"}
_ANY_STATISTIC = lazy(rf"(?<![a-z])(?:{'|'.join(_STATISTICS.values())})(?![a-z])", re.I)

_TEST = lazy(
    r"\b((adj|raw|neg)? ?[pq] ?(val|value|adj|adjusted)s?|(adj|adjusted|raw) p|fdr|bh|bonferroni|[tfz] ?(stat|val|test)"
    r"|lfc ?se|base ?mean|ave ?expr|vip|auc|neg ?log.*|log ?10 p)\b"
)
QUANTITIES = (
    r"(calculated|final|absolute)?(conc|concentrations?|quantity|quantification)|values?|measurement|amount|level",
    r"calcconc|norm(ali[sz]ed)?(peak)?(area|abundance|intensity)|(area)?ratiotostandard|arearatio",
    r"(analyte)?(total|raw|peak|relative)?(areas?(top|ms1)?|abundances?|intensit(y|ies)|signal|resp(onse)?)",
    r"(peak)?height",
    r"grouparea",
)
"""What a column of values may be headed, in order of preference."""
_SUMMARY = lazy(
    r"totals?|sum|mean|average|avg|median|sd|st(d|andard)?dev(iation)?|sem|cv|rsd|min|max|[lu]?lo[dq](calc.*)?"
    r"|(log2)?foldchange|log2fc|ttest|pvalue"
)

_DILUTION = lazy(r"(sample|fold|total)?dil(ution|n)?(factor|fold|ratio|x)?")

_REFERENCE = lazy(
    r"controls?|c(n?tr?l|tr|on)|wt|wildtype|before|pre(treatment|dose)?|baseline|basal|ref(erence)?|mock|veh(icle)?"
    r"|un(treated|stimulated|induced|infected)|dmso|saline|pbs|placebo|sham|parent(al)?|healthy|normal|normoxi[ac]|naive"
    r"|scr(ambled?)?|nontargeting|emptyvector|ev|t0"
)
_CHANGED = lazy(
    r"after|post|treated|treatment|perturbed|mutant|mut|ko|kd|oe|knock(out|down)|case|test|disease|tumou?r|drug"
)
_RISE = lazy(r"up(regulated)?|increased?|high(er)?|elevated|accumulated|risen?|[+↑]")
_FALL = lazy(r"down(regulated)?|decreased?|low(er)?|reduced|depleted|fall(en)?|fell|[-−↓]")


class Heading(NamedTuple):
    stem: str
    """Empty when the header holds only a statistic, such as SD."""
    unit: str | None
    statistic: Statistic


def key(header: str) -> str:
    """Return a header without its unit, case and punctuation."""
    return word(split_unit(header)[0])


def tokens(text: str) -> list[str]:
    """Return the words of a label in lower case, as in "si ctrl 2" for siCtrl_2."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold())


@lru_cache(maxsize=65536)
def role_of(header: str) -> Role | None:
    """Return the role that a header proposes. The column's cells must still bear it out."""
    text = key(header)
    role = next((role for role, pattern in _ROLE.items() if pattern.fullmatch(text)), None)
    return role or ("time" if time_rank(header) else None)


def rank_among(patterns: tuple[str, ...], header: str) -> int | None:
    text = word(header)
    return next((rank for rank, pattern in enumerate(patterns) if re.fullmatch(pattern, text)), None)


def quantity_rank(header: str) -> int | None:
    return rank_among(QUANTITIES, header)


def is_annotation(header: str) -> bool:
    """Tell a column that describes each compound, or tests its change, from a sample."""
    words = tokens(header)
    is_test = header == "p" or _TEST.search(" ".join(words))
    return role_of(header) in ("ignored", "ion", "id") or words[-1:] == ["id"] or bool(is_test)


def is_summary(label: str) -> bool:
    """Tell a label such as "Average", "t-test" or "LLOQ" from that of a sample."""
    return _SUMMARY.fullmatch(key(label)) is not None


def is_dilution(label: str) -> bool:
    """Tell how far a sample was diluted from a chemostat's dilution rate."""
    return _DILUTION.fullmatch(key(label)) is not None


def is_setting(header: str) -> bool:
    """Tell a quantity that may be set, and is then a condition."""
    return re.fullmatch(r"temp(erature)?c?|ph|.*dose.*", key(header)) is not None


def statistic_of(text: str) -> Statistic | None:
    return next((name for name, pattern in _ALONE.items() if pattern.fullmatch(text.strip("±+- "))), None)


def read_heading(header: str) -> Heading:
    """Read a header such as "G6P mean (mM)", "G6P (mM) SD" or "G6P_rep2"."""
    stem, unit = split_unit(header)
    unit = as_meant(unit, header)
    if not _ANY_STATISTIC.search(stem):
        return Heading(stem, unit, "value")
    if alone := statistic_of(stem):
        return Heading("", unit, alone)
    for patterns in (_AFTER, _BEFORE):
        for statistic, pattern in patterns.items():
            if found := pattern.fullmatch(stem):
                stem, inner = split_unit(found[1])
                return Heading(stem, unit or inner, statistic)
    return Heading(stem, unit, "value")


def as_meant(unit: str | None, text: str) -> str | None:
    """Values that are "relative", "normalised" or a ratio to a standard are not thereby fold changes."""
    return "a.u." if unit == "fold" and not re.search("(?i)fold|fc", text) else unit


def lone_unit(cell: str) -> str | None:
    """Return the unit that a cell holds with nothing else."""
    text = cell.strip("()[] ")
    return as_meant(canonical(text), text) if kind(text) != "unknown" else None


def is_replicate_label(text: str) -> bool:
    pattern = r"(rep|replicate|biorep|sample|run|value)?(\d{1,2}|[a-h]|i{1,3})|[rs]\d{1,2}|[a-z]{0,2}y\d{1,3}"
    return re.fullmatch(pattern, word(text)) is not None


def numbered_stem(name: str) -> str | None:
    """Return G6P for G6P_1, G6P.2 or "G6P R3", which may be replicates."""
    found = re.fullmatch(r"(.*?[^\s_.-])(?:[ _.-]+[rR]?\d{1,2}|[ _][A-Ca-c]| ?\(\d{1,2}\))", name)
    return found[1] if found else None


def direction_of(cell: str) -> int | None:
    """Return +1 or -1 for a word such as "increased" or "DOWN"."""
    text = word(cell) or cell
    return 1 if _RISE.fullmatch(text) else -1 if _FALL.fullmatch(text) else None


def _share(pattern: re.Pattern[str], label: str) -> float:
    """Return the share of a label's words that fit, with or without a number after them."""
    words = tokens(
        re.sub(r"(?i)(wild|non|empty|knock|pre)[ _-](?=type|target|vector|out|down|treat|dose)", r"\1", label)
    )
    words = [one for one in words if not one.isdigit()]
    fits = [one for one in words if pattern.fullmatch(one) or pattern.fullmatch(one.rstrip("0123456789"))]
    return len(fits) / max(len(words), 1)


@lru_cache(maxsize=65536)
def reference_share(label: str) -> float:
    """Say how much of a label speaks of a reference: 1 for "WT", a half for "WT + drug", 0 for "prednisolone"."""
    if re.fullmatch(r"0 ?[muµμn]?(M|g/m?[lL])", label):
        return 1
    return 0 if re.search(r"(?i)\bpos(itive)?\b", label) else _share(_REFERENCE, label)


def is_changed(label: str) -> bool:
    """Tell a label such as "KO" or "treated", which cannot be the reference."""
    return _share(_CHANGED, label) > reference_share(label)


def names_a_group(label: str) -> bool:
    return bool(reference_share(label) or is_changed(label))


def usual_reference(conditions: Iterable[str]) -> str | None:
    """Return the one condition that is named like a reference or, of two, the one beside a "KO" or a "treated"."""
    labels = list(dict.fromkeys(conditions))
    best = max(map(reference_share, labels), default=0)
    if best:
        found = [label for label in labels if reference_share(label) == best]
    else:
        found = [label for label in labels if not is_changed(label)] if len(labels) == 2 else []
    return found[0] if len(found) == 1 and len(labels) > 1 else None
