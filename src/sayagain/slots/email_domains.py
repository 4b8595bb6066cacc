"""The mail domains that most people have, and the endings that a domain may have."""

from functools import lru_cache

from sayagain.language.lexicon import Lexicon
from sayagain.wordlists import items_of

EXAMPLE_DOMAINS = ("example.com", "example.org", "example.net")
"""These are reserved for examples (RFC 2606), so nobody has an address there."""
_WORLDWIDE = items_of(
    "gmail.com, yahoo.com, hotmail.com, outlook.com, icloud.com, aol.com, live.com, msn.com, me.com, "
    "mac.com, googlemail.com, ymail.com, protonmail.com, proton.me, gmx.com, mail.com, email.com, "
    "zoho.com, fastmail.com"
)
_ENDINGS = frozenset(
    items_of("com, org, net, edu, gov, mil, int, info, biz, name, app, dev, xyz, online, cat, eus")
)


@lru_cache(maxsize=16)
def known_domains(lexicon: Lexicon) -> tuple[str, ...]:
    """List the providers' domains, with the commonest form of each first."""
    return (*_WORLDWIDE, *items_of(lexicon.names["mail_domains"]), *EXAMPLE_DOMAINS)


def provider_named(name: str, lexicon: Lexicon) -> str | None:
    """Return the usual domain of a provider such as "gmail", unless its name is an everyday word."""
    is_a_word = name in lexicon.common or (name,) in lexicon.grammar["email_noun"].meanings or len(name) < 3
    if is_a_word:
        return None
    return next((each for each in known_domains(lexicon) if each.startswith(f"{name}.")), None)


def is_an_ending(label: str) -> bool:
    """Tell whether a domain's last label is a common one, or may be a country's."""
    return label in _ENDINGS or (len(label) == 2 and label.isalpha())


def ending_for(heard: str, lexicon: Lexicon) -> str:
    """Return "com" for a word that recognizers write in its place, and any other label as it is."""
    return "com" if (heard,) in lexicon.grammar["like_com"].meanings else heard
