"""The two forms on which simulation and speed are measured. Each is a dict with a task file's keys."""

import calendar
import json
from pathlib import Path
from typing import Any

import sayagain

STATIONS_HELP = "stations.csv of uk-railway-stations; see docs/data.md"
HOURS = "one two three four five six seven eight nine ten eleven twelve".split()

Settings = dict[str, Any]


def form() -> Settings:
    """Five slots, two of them with 50 of the `trains` example's stations."""
    stations = sayagain.load_task("trains").slots["origin"].values[:50]
    return _journey("form", [each.value for each in stations], hour=HOURS)


def stations(table: Path) -> Settings:
    """Four slots, two of them with every station in Great Britain."""
    return _journey("stations", {"file": str(table.resolve()), "column": "stationName"})


def written(task: Settings, folder: Path) -> Path:
    (path := folder / f"{task['name']}.yaml").write_text(json.dumps(task), encoding="utf-8")
    return path


def _journey(name: str, places: object, **more: list[str]) -> Settings:
    lists = dict.fromkeys(("origin", "destination"), places) | {"day": list(calendar.day_name), **more}
    lists["class"] = ["first", "standard"]
    slots = {slot: {"values": values} for slot, values in lists.items()}
    return {"name": name, "language": "en-gb", "slots": slots, "asr": {"error_rate": 0.2, "confidence": True}}
