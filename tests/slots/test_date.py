from datetime import date

import pytest

from sayagain.slots.kinds import slot_from

from .calls import likeliest, talk


@pytest.mark.parametrize(
    ("today", "earliest", "latest"),
    [
        ("2027-03-10", "1917-03-10", "2009-03-10"),
        ("2028-03-10", "1918-03-10", "2010-03-10"),
        ("2028-02-29", "1918-02-28", "2010-02-28"),
    ],
)
def test_a_range_in_years_ends_on_the_same_day_of_the_year(today, earliest, latest):
    adults = slot_from({"type": "date", "range": ["today-110y", "today-18y"]})
    assert tuple(map(str, adults.bounds(date.fromisoformat(today)))) == (earliest, latest)


@pytest.mark.parametrize(
    ("language", "value"), [("en-us", "1962-04-05"), ("en_US", "1962-04-05"), ("en_GB", "1962-05-04")]
)
def test_the_order_of_day_and_month_goes_by_the_voice_however_it_is_written(language, value):
    assert likeliest(talk({"type": "date"}, "4/5/1962", language=language)) == value
