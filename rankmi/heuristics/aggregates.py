"""Recognise the aggregates that publishers list among countries, such as "World".

The list covers the World Bank, Our World in Data, UNDP, Eurostat and the OECD.
"""

import re

# The patterns match a label in lower case, with "and" for "&" and one space for any punctuation.
_PART = r"((north|south) ?(east|west)|north|south|east|west)(ern)?|central|middle|sub saharan"
_AREAS = (
    r"world|arab world|arab states|americas|oceania|middle east|caribbean"
    rf"|africa|asia|europe|({_PART})( and ({_PART}))? (africa|america|asia|europe)"
    r"|latin america|africa (eastern and southern|western and central)"
    r"|(east )?asia (and (the )?)?pacific|europe and (central asia|northern america)"
    r"|latin america and (the )?caribbean|central europe and the baltics"
    r"|middle east (and )?north africa( afghanistan and pakistan)?"
    r"|northern africa and western asia|eastern mediterranean|western pacific"
)
# Our World in Data adds the organisation that defines a region, as in "Africa (WHO)".
_DEFINED_BY = r"wb|un|who|fao|undp|ilo|sdg|un sdg|un m49|unicef|ei|ember|eia|gcp|pip|ihme gbd"
_GROUPS = (
    r"(very high|high|medium|low) human development( undp)?"
    r"|(early|late|pre|post) demographic dividend"
    r"|((caribbean|pacific island|other) )?small states|small island developing states( sids)?"
    r"|(less|more) developed regions( excluding .*)?"
    r"|fragile and conflict affected situations|ibrd only|ida (only|blend)|(ida and ibrd|ida) total"
    r"|organisation for economic co ?operation and development"
)
_UNIONS = (
    r"(non )?oecd|european union|euro ?(area|zone)|european economic area"
    r"|european free trade association|efta|(eu|ea|eea|g) ?\d+|eu"
)
# A union is also published with a number of members, a date, or a word such as "total".
_UNION_DETAIL = (
    r"total|average|members?|economies|europe|america|asia oceania|in oecd|from|since|until"
    r"|(eu|ea|eea)?\d+"
)
_NAME = re.compile(
    rf"({_AREAS})( (excluding|excl) .*| ida and ibrd| ({_DEFINED_BY}))?|{_GROUPS}"
    rf"|({_UNIONS})( ({_UNION_DETAIL}))*"
    r"|.*\b(countries|(low|middle|high) income)\b.*"
)
# These are aggregates only among countries. Elsewhere "Total income" is an ordinary total.
_NAME_AMONG_COUNTRIES = re.compile(r"global|not classified|.*\bincome\b.*")
_COUNTRIES_NAMED_LIKE_AREAS = {"south africa"}
_CODE = re.compile(
    # The World Bank
    r"AFE|AFW|ARB|CEB|CSS|EAP|EAR|EAS|ECA|ECS|EMU|EUU|FCS|HIC|HPC|IBD|IBT|IDA|IDB|IDX|INX|LAC|LCN"
    r"|LDC|LIC|LMC|LMY|LTE|MEA|MIC|MNA|NAC|OED|OSS|PRE|PSS|PST|SAS|SSA|SSF|SST|TEA|TEC|TLA|TMN|TSA"
    r"|TSS|UMC|WLD"
    # Our World in Data, whose other codes, such as OWID_KOS, are territories
    r"|OWID_(WRL|AFR|ASI|EUR|EUN|EU27|NAM|SAM|OCE|HIC|UMC|LMC|LIC)"
    # UNDP
    r"|ZZ[A-K]\.\w+"
    # Eurostat and the OECD
    r"|(EU|EA|EEA)\d+(_\d{4})?|EFTA|OECDE?|OAVG"
)


def is_known_aggregate(label: str) -> bool:
    """Return whether a label in a table on any topic names a well-known group of countries."""
    name = _simplify(label)
    if name in _COUNTRIES_NAMED_LIKE_AREAS:
        return False
    return bool(_NAME.fullmatch(name) or _CODE.fullmatch(label))


def is_aggregate(label: str, code: str | None = None) -> bool:
    """Return whether a row of a table about countries is a group of them, by its label or code."""
    if is_known_aggregate(label) or _CODE.fullmatch(code or ""):
        return True
    return bool(_NAME_AMONG_COUNTRIES.fullmatch(_simplify(label)))


def _simplify(label: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", label.casefold().replace("&", " and ")))
