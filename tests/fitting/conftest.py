import csv
from random import Random

import pytest

from sayagain.task.load import task_from

CITIES = ["Boston", "Austin", "Dallas", "Denver", "Dover", "Houston", "Miami", "Reno", "Tampa", "Tulsa"]


@pytest.fixture(scope="session")
def cities():
    return task_from({"slots": {"city": {"values": CITIES}}})


@pytest.fixture(scope="session")
def rows():
    """A fifth of utterances go wrong, and a quarter of those are lost. Reno is only taken for Tulsa."""
    random, made = Random(0), []
    for number in range(3000):
        said, luck = CITIES[number % 10], random.random()
        other = "Tulsa" if said == "Reno" else random.choice([city for city in CITIES if city != said])
        heard = "" if luck < 0.05 else other if luck < 0.2 else said
        score = round(random.betavariate(*((5, 1.5) if heard == said else (2, 3))), 4) if heard else ""
        made.append({"said": said, "heard": heard, "confidence": score, "speaker": f"s{number // 30}"})
    return made


@pytest.fixture
def table(tmp_path):
    def write(rows, name="log.csv"):
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        return tmp_path / name

    return write
