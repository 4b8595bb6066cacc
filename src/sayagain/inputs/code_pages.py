"""The encoding in which Windows saves each language's text when it does not use Unicode."""

import re

_WESTERN = "cp1252"
_LANGUAGES = {
    "cp1250": "bs cs hr hu pl ro sk sl sq tk",
    "cp1251": "ba be bg cv kk ky mk mn ru tg tt uk",
    "cp1253": "el grc",
    "cp1254": "az tr uz",
    "cp1255": "he",
    "cp1256": "ar fa ug ur",
    "cp1257": "et lt ltg lv",
    "cp1258": "vi",
    "cp874": "th",
    "cp932": "ja",
    "cp949": "ko",
    "cp950": "hak yue",
    "gb18030": "cmn zh",
    "utf_8": "sr",  # It has two alphabets with a code page each, so only Unicode leaves no doubt.
}


def code_page(language: str) -> str:
    """Return the code page for a language's code, such as `pl` or `pt-BR`."""
    code = re.split("[-_]", language.strip().lower())[0]
    return next((page for page, codes in _LANGUAGES.items() if code in codes.split()), _WESTERN)
