"""The files that `write_fixtures.py` wrote, and what the release made of them."""

import gzip
import json
from collections.abc import Mapping
from datetime import date
from functools import cache
from pathlib import Path

import sayagain
from sayagain.task.settings import measurements

FOLDER = Path(__file__).parent / "version_1"


def read(name):
    content = (FOLDER / name).read_bytes()
    return json.loads(gzip.decompress(content) if name.endswith(".gz") else content)


EXPECTED = read("expected.json")
POLICIES = list(EXPECTED["policies"])


def task_file(name):
    return FOLDER / "tasks" / f"{name}.yaml"


@cache
def policy(name):
    return sayagain.load_policy(FOLDER / "policies" / f"{name}.json")


@cache
def calls(name):
    """Each call has the caller's `goal`, and for each turn the `state`, what was shown, and the `reply`."""
    return read(f"calls/{name}.json.gz")


def unpacked_log(name, folder):
    path = folder / f"{name}.jsonl"
    path.write_bytes(gzip.decompress((FOLDER / "logs" / f"{name}.jsonl.gz").read_bytes()))
    return path


def measured_or_unseen(fit):
    """The release also called a rate measured if the logs gave it no chance to show."""
    unseen = {name for name, each in measurements(fit.task).items() if each.count == 0}
    return {each.name for each in fit.inputs if each.measured or each.name in unseen}


def resumed(name, agent=None):
    """Yield each saved turn's place, its script, the turn, and the call resumed from it."""
    for number, script in enumerate(calls(name)):
        for position, turn in enumerate(script["turns"]):
            yield (name, number, position), script, turn, (agent or policy(name)).resume(turn["state"])


def lost(recorded, found, place=""):
    """Where `found` lacks or alters something of the recorded JSON. It may have more keys, or attributes."""
    if isinstance(found, range):
        found = found.start, found.stop
    if isinstance(found, date):
        found = found.isoformat()
    if isinstance(recorded, dict):
        places = []
        for key, value in recorded.items():
            inner = found.get(key, ...) if isinstance(found, Mapping) else getattr(found, key, ...)
            places += [f"{place}.{key} is missing"] if inner is ... else lost(value, inner, f"{place}.{key}")
        return places
    if isinstance(recorded, list) and isinstance(found, list | tuple) and len(recorded) == len(found):
        pairs = enumerate(zip(recorded, found, strict=True))
        return [each for position, pair in pairs for each in lost(*pair, f"{place}[{position}]")]
    return [] if recorded == found else [f"{place} was {recorded!r}, and is {found!r}"]
