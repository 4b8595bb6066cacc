"""The `region` key, for the kinds that differ from one country to the next."""

import re
from functools import cache
from typing import Annotated, Any

from i18naddress import load_validation_data
from pydantic import AfterValidator

from sayagain.inputs.fields import Name
from sayagain.inputs.problems import Problem
from sayagain.inputs.text import quoted
from sayagain.slots.open import OpenSlot


def _as_region(text: str) -> str:
    region = {"UK": "GB"}.get(text.upper(), text.upper())
    if not re.fullmatch("[A-Z]{2}", region) or region == "ZZ" or not region_data(region):
        raise Problem(f"{quoted(text)} is no country's code; use two letters, such as US, GB, FR or MX")
    return region


@cache
def region_data(region: str) -> dict[str, dict[str, Any]]:
    """Return Google's address data for a country, under its code, and for its states. It may be empty."""
    try:
        return load_validation_data(region)
    except ValueError:
        return {}


class RegionalSlot(OpenSlot):
    region: Annotated[Name, AfterValidator(_as_region)] | None = None
    """Postcode, phone, address: a country's two-letter code. By default that of the language."""

    @property
    def country(self) -> str:
        """The slot's `region`, or else its language's."""
        return self.region or self.lexicon.region
