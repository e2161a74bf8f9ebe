"""Recognise the aggregates that publishers list among countries, such as "World"."""

import re

# The patterns match a label in lower case, with "and" for "&" and one space for any punctuation.
_AREAS = (
    r"world|arab world|arab states|americas|oceania|antarctica|middle east|caribbean"
    r"|((north|south|east|west)(ern)? |central |middle |sub saharan |south ?east(ern)? )?"
    r"(africa|america|asia|europe)|latin america|africa (eastern and southern|western and central)"
    r"|asia and (the )?pacific|east asia and (the )?pacific|europe and central asia"
    r"|latin america and (the )?caribbean|central europe and the baltics"
    r"|middle east (and )?north africa( afghanistan and pakistan)?"
)
_GROUPS = (
    r"(very high|high|medium|low) human development|(early|late|pre|post) demographic dividend"
    r"|((caribbean|pacific island|other) )?small states|small island developing states( sids)?"
    r"|(less|more) developed regions( excluding .*)?"
    r"|fragile and conflict affected situations|ibrd only|ida (only|blend)|(ida and ibrd|ida) total"
    r"|organisation for economic co ?operation and development"
)
# These are also published with a number of members, a date, or a word such as "total".
_UNIONS = r"oecd|european union|euro ?(area|zone)|european economic area|efta|(eu|ea|eea|g) ?\d+|eu"
_NAME = re.compile(
    rf"({_AREAS})( (excluding|excl) .*| ida and ibrd| wb| un| who| fao)?|{_GROUPS}"
    rf"|({_UNIONS})( (total|average|members|europe|\d+))*"
    r"|.*\b(countries|(low|middle|high) income)\b.*"
)
_COUNTRIES_NAMED_LIKE_AREAS = {"south africa"}
# The codes of the World Bank, then those of Our World in Data and UNDP.
_CODE = re.compile(
    r"AFE|AFW|ARB|CEB|CSS|EAP|EAR|EAS|ECA|ECS|EMU|EUU|FCS|HIC|HPC|IBD|IBT|IDA|IDB|IDX|LAC|LCN|LDC"
    r"|LIC|LMC|LMY|LTE|MEA|MIC|MNA|NAC|OED|OSS|PRE|PSS|PST|SAS|SSA|SSF|SST|TEA|TEC|TLA|TMN|TSA|TSS"
    r"|UMC|WLD|OWID_WRL|ZZ[A-K]\.\w+"
)


def is_country_aggregate(label: str) -> bool:
    """Return whether the label is the name or code of a well-known group of countries."""
    name = " ".join(re.findall(r"[^\W_]+", label.casefold().replace("&", " and ")))
    if name in _COUNTRIES_NAMED_LIKE_AREAS:
        return False
    return bool(_NAME.fullmatch(name) or _CODE.fullmatch(label))
