"""How well one written reply is understood: yes and no, dates, times and party sizes.

python benchmarks/replies.py REPLIES

A reply is right if its reading is among those listed. It is wrong if another answer is taken, or another
value gets half of the belief. Anything else costs only a turn. For answers, the rival looks for keywords.
"""

import argparse
import gzip
import json
import re
from collections import defaultdict
from datetime import date
from pathlib import Path
from typing import Any

from figures import share

import sayagain

TOWN = "Preston"
SLOTS = {
    "answer": {"town": {"values": [TOWN, "Wigan", "Chorley"], "must_confirm": True}},
    "date": {"date": {"type": "date", "must_confirm": True}},
    "time": {"time": {"type": "time", "must_confirm": True}},
    "number": {"number of people": {"type": "number", "range": [1, 20], "must_confirm": True}},
}
YES = re.compile(
    r"\b(yes|yeah|yep|yup|sure|ok|okay|right|correct|good|great|fine|perfect|works|confirm)", re.I
)
NO = re.compile(r"\b(no|nope|not|wrong|incorrect|sorry|actually|change|instead)\b", re.I)


def reading(policy: sayagain.Policy, reply: dict[str, Any]) -> tuple[object, bool]:
    """Give the likeliest reading, and whether the agent would go by it."""
    call = policy.start(today=date.fromisoformat(reply["today"]))
    if reply["type"] == "answer":
        call.hear(TOWN)
        assert call.prompt.confirms, "an answer counts only after a check"
        answer = call.hear(reply["text"]).answer
        return answer, answer is not None
    call.hear(reply["text"])
    (beliefs,) = call.beliefs.values()
    return (beliefs[0][0], beliefs[0][1] >= 0.5) if beliefs else (None, False)


def by_keywords(text: str) -> tuple[object, bool]:
    answer = False if NO.search(text) else True if YES.search(text) else None
    return answer, answer is not None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("replies", type=Path, help="JSON Lines, gzipped or not; see docs/data.md")
    path = parser.parse_args().replies
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        replies = list(map(json.loads, file))
    policies = {
        (kind, language): sayagain.policy_for(
            {"slots": SLOTS[kind], "language": language, "actions": ["ask", "confirm"]}
        )
        for kind, language in {(reply["type"], reply["language"]) for reply in replies}
    }
    outcomes = defaultdict(list)
    for reply in replies:
        readings = {"sayagain": reading(policies[reply["type"], reply["language"]], reply)}
        if reply["type"] == "answer":
            readings["keywords"] = by_keywords(reply["text"])
        for reader, (value, is_taken) in readings.items():
            is_right = value in reply["right"]
            outcomes[reply["set"], reader].append((is_right, is_taken and not is_right))
    for (name, reader), own in outcomes.items():
        right, wrong = zip(*own, strict=True)
        print(f"{name}, {reader}: {len(own)} replies, right {share(right)}, wrong {share(wrong)}")


if __name__ == "__main__":
    main()
