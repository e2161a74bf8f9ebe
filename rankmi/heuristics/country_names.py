"""The usual names of countries that ISO 3166 does not list, by three-letter code.

Word order, letter case, accents, punctuation and common abbreviations need no entry here, because
`rankmi.heuristics.countries` ignores them.
"""

OTHER_NAMES = {
    "ARE": ["UAE"],
    "BES": ["Caribbean Netherlands"],
    "BIH": ["Bosnia"],
    "BRN": ["Brunei"],
    "CHN": ["Mainland China"],
    "CIV": ["Ivory Coast"],
    "COD": ["Congo (Kinshasa)", "DR Congo", "DRC", "Democratic Congo", "Zaire"],
    "COG": ["Congo (Brazzaville)"],
    "CPV": ["Cape Verde"],
    "DEU": ["Germany (until 1990 former territory of the FRG)"],
    "FLK": ["Falkland Islands", "Falkland Islands (Islas Malvinas)"],
    "FRO": ["Faeroe Islands"],
    "FSM": ["Micronesia", "Micronesia (country)"],
    "GBR": ["UK", "Great Britain", "Britain"],
    "HKG": ["Hong Kong SAR", "Hong Kong SAR, China", "Hong Kong, China"],
    "IRL": ["Republic of Ireland"],
    "KOR": ["Korea"],
    "LAO": ["Lao PDR"],
    "LBY": ["Libyan Arab Jamahiriya"],
    "MAC": ["Macao SAR", "Macao SAR, China", "Macao, China"],
    "MAF": ["Saint Martin"],
    "MKD": ["Macedonia", "Macedonia, FYR", "The former Yugoslav Republic of Macedonia"],
    "MMR": ["Burma", "Myanmar (Burma)"],
    "PCN": ["Pitcairn Islands"],
    "PRI": ["Puerto Rico (US)"],
    "PRK": ["Korea, DPR", "DPRK", "Korea, Democratic Republic"],
    "PSE": [
        "Palestine",
        "Palestinian Territories",
        "Palestinian Territory",
        "Occupied Palestinian Territories",
        "Occupied Palestinian Territory",
        "West Bank and Gaza",
    ],
    "RUS": ["Russia"],
    "SHN": ["Saint Helena"],
    "SWZ": ["Swaziland", "Eswatini (Swaziland)"],
    "SXM": ["Sint Maarten"],
    "TLS": ["East Timor"],
    "TUR": ["Turkey"],
    "TWN": ["Chinese Taipei", "Taiwan, China"],
    "USA": ["US", "USA"],
    "VAT": ["Vatican", "Vatican City", "Holy See", "Holy See (Vatican City)"],
    "VEN": ["Venezuela, RB"],
    # Kosovo has no ISO code. This is the one that the World Bank uses.
    "XKX": ["Kosovo", "Kosovo (under United Nations Security Council Resolution 1244/99)"],
}
