"""Email addresses, phone numbers and street addresses, in synthetic speech that Whisper hears.

pip install -e ".[speech]" torch transformers
python benchmarks/contact_details.py [KIND ...] [--calls 60] [--seed 1] [--cache FILE] [--show]

Piper's voices say made-up values over a telephone band. The rival reads back each value and starts again
after a no, when the caller spells. It uses our own reader, so only the weighing and the questions differ.
Neither may use the keypad. Callers answer checks truthfully with a bare yes or no, which is never misheard.
"""

import argparse
import json
import re
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from figures import losses, mean, share
from transformers import WhisperForConditionalGeneration, WhisperProcessor

import sayagain
from sayagain.language.lexicon import lexicon_for
from sayagain.slots.name_frequencies import first_names, last_names
from sayagain.speech.voices import load_voices, random_for

MODEL, VOICES = "openai/whisper-base", ["en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high"]
SNR, MOST_TURNS = 20.0, 10
ENGLISH = lexicon_for("en-us")
PROVIDERS = ["gmail.com"] * 4 + ["yahoo.com", "hotmail.com", "outlook.com", "icloud.com", "comcast.net"]
AREA_CODES = "206 212 303 312 404 415 503 512 602 617 702 713 718 808 919".split()
TOWNS = [
    ("Akron", "Ohio", "OH", "443"),
    ("Boise", "Idaho", "ID", "837"),
    ("Durham", "North Carolina", "NC", "277"),
    ("Eugene", "Oregon", "OR", "974"),
    ("Fresno", "California", "CA", "937"),
    ("Laredo", "Texas", "TX", "780"),
    ("Peoria", "Illinois", "IL", "616"),
    ("Tacoma", "Washington", "WA", "984"),
    ("Tampa", "Florida", "FL", "336"),
    ("Worcester", "Massachusetts", "MA", "016"),
    ("Yonkers", "New York", "NY", "107"),
]


class Wish(NamedTuple):
    """A caller's value. The words for it are keyed by what a prompt calls a piece, and "" is the whole."""

    value: str
    said: dict[str, str]
    spelled: dict[str, str]


def one_by_one(text: str) -> str:
    """Give the characters with pauses. A voice reads a lone A as the article, unless a point follows it."""
    signs = {".": "dot", "_": "underscore", "a": "A."}
    return ", ".join(signs.get(each, each.upper()) for each in text.lower() if each != " ")


def digits_of(figures: str) -> str:
    return " ".join(ENGLISH.digit_names[int(each)] for each in figures)


def email(rng: Random) -> Wish:
    first, last, number = (
        first_names(ENGLISH).draw(rng),
        last_names(ENGLISH).draw(rng),
        str(rng.randint(2, 99)),
    )
    words = rng.choice(
        [[first, ".", last], [first, last], [first, last, number], [first[0], last], [first, "_", last]]
    )
    local = " ".join(one_by_one(word) if len(word) == 1 else word for word in words)
    domain = rng.choice([*PROVIDERS, f"{last_names(ENGLISH).draw(rng)}.com", f"{last}.org"])
    name, ending = domain.split(".")
    said = f"{name.replace('gmail', 'G mail').replace('icloud', 'eye cloud')} dot {ending}"
    spelled = said if domain in PROVIDERS else f"{one_by_one(name)}, dot {ending}"

    def by_piece(before: str, after: str) -> dict[str, str]:
        return {"before the at sign": before, "after the at sign": after, "": f"{before}, at {after}"}

    return Wish(
        f"{''.join(words)}@{domain}", by_piece(local, said), by_piece(one_by_one("".join(words)), spelled)
    )


def phone(rng: Random) -> Wish:
    groups = (
        rng.choice(AREA_CODES),
        f"{rng.randint(2, 9)}{rng.randint(20, 99)}",
        f"{rng.randrange(10_000):04}",
    )
    words = list(map(digits_of, groups))
    said = {"after the area code": ", ".join(words[1:]), "the area code": words[0], "": ", ".join(words)}
    return Wish("+1" + "".join(groups), said, said)


def address(rng: Random) -> Wish:
    number, name = str(rng.randint(2, rng.choice([99, 999]))), last_names(ENGLISH).draw(rng).title()
    kind, (town, state, code, start) = rng.choice(["Street", "Avenue", "Road", "Drive"]), rng.choice(TOWNS)
    zip_code = f"{start}{rng.randint(1, 20):02}"

    def by_piece(street: str, own_town: str, house: str) -> dict[str, str]:
        whole = f"{number} {street} {kind}, {town}, {state}, {digits_of(zip_code)}"
        pieces = {"the house number": house, "the street": f"{street} {kind}", "the town": own_town}
        return {"your address": whole, **pieces, "the state": state, "ZIP": digits_of(zip_code), "": whole}

    spelled = by_piece(f"{name}, {one_by_one(name)},", f"{town}, {one_by_one(town)}", digits_of(number))
    return Wish(f"{number} {name} {kind}, {town}, {code} {zip_code}", by_piece(name, town, number), spelled)


KINDS: dict[str, Callable[[Random], Wish]] = {"email": email, "phone": phone, "address": address}


class Line:
    """Turns a caller's words into Whisper's transcript. The same try sounds the same to both agents."""

    def __init__(self, cache: Path | None) -> None:
        self._processor = WhisperProcessor.from_pretrained(MODEL)
        self._model = WhisperForConditionalGeneration.from_pretrained(MODEL)
        self._voices, self._cache = load_voices(VOICES, "en-us"), cache
        self._heard = json.loads(cache.read_text("utf-8")) if cache and cache.exists() else {}

    def heard(self, caller: int, words: str, times_before: int) -> str:
        if (key := f"{caller} {times_before} {words}") not in self._heard:
            audio = self._voices[caller % len(self._voices)].say(words, SNR, random_for(key))
            features = self._processor(audio, sampling_rate=16_000, return_tensors="pt").input_features
            tokens = self._model.generate(features, language="en", max_length=80)
            self._heard[key] = self._processor.decode(tokens[0], skip_special_tokens=True).strip()
            if self._cache:
                self._cache.write_text(json.dumps(self._heard, indent=0), "utf-8")
        return self._heard[key]


class Caller:
    last_checked = ""

    def __init__(self, number: int, wish: Wish, line: Line) -> None:
        self.wish, self.turns, self._number, self._line, self._said = (
            wish,
            list[str](),
            number,
            line,
            list[str](),
        )

    def gives(self, question: str, spells: bool) -> str:
        question = re.split(r"[.?] ", question)[-1] if question.startswith(("So far", "Sorry")) else question
        if "whichever" in question:  # "the street or the town"
            is_street_right = self.wish.said["the street"] in self.last_checked
            question = "the town" if is_street_right else "the street"
        forms = self.wish.spelled if spells else self.wish.said
        words = next(words for piece, words in forms.items() if piece in question)
        self._said.append(words)
        return self._line.heard(self._number, words, self._said.count(words) - 1)

    def has(self, value: object) -> bool:
        self.last_checked = str(value)
        return str(value).casefold() == self.wish.value.casefold()


def by_policy(policy: sayagain.Policy, caller: Caller) -> object:
    call = policy.start()
    while call.outcome is None and len(caller.turns) < MOST_TURNS:
        prompt = call.prompt
        if prompt.options:
            picks = [
                word
                for word, each in zip(("first", "second"), prompt.options, strict=True)
                if caller.has(each)
            ]
            text = f"the {picks[0]} one" if picks else "neither"
        elif prompt.confirms:
            text = "yes" if caller.has(prompt.confirms["item"]) else "no"
        else:
            text = caller.gives(prompt.text, prompt.act == "spell")
        caller.turns.append(f"{prompt.text} | {text}")
        call.hear(text)
    return call.values["item"] if call.outcome == "completed" else None


def by_starting_again(policy: sayagain.Policy, caller: Caller) -> object:
    while len(caller.turns) < MOST_TURNS:
        call = policy.start()
        caller.turns.append(text := caller.gives("", spells=bool(caller.turns)))
        call.hear(text)
        if call.beliefs["item"] and len(caller.turns) < MOST_TURNS:
            caller.turns.append(value := call.beliefs["item"][0][0])
            if caller.has(value):
                return value
    return None


def report(kind: str, calls: int, seed: int, line: Line, show: bool) -> None:
    slot = {"type": kind, "label": kind} | ({"keypad": False} if kind == "phone" else {})
    policy, rng, rows = sayagain.policy_for({"slots": {"item": slot}}), Random(f"{kind} {seed}"), {}
    wishes = [KINDS[kind](rng) for _ in range(calls)]
    for name, agent in (("ready-made policy", by_policy), ("read back, start again", by_starting_again)):
        outcomes = []
        for number, wish in enumerate(wishes):
            value = agent(policy, caller := Caller(number, wish, line))
            outcomes.append(
                (caller.has(value), value is not None and not caller.has(value), len(caller.turns))
            )
            if show and len(caller.turns) > 2:
                print(wish.value, *caller.turns, f"=> {value}", sep="\n    ")
        own = rows[name] = np.array(outcomes, float)
        behind = losses(own) - losses(rows["ready-made policy"])
        print(
            f"{kind}, {name}: right {share(own[:, 0])}, wrong {int(own[:, 1].sum())}, "
            f"{mean(own[:, 2])} turns, loss {mean(losses(own))}, behind ours by {mean(behind)}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kinds", nargs="*", default=list(KINDS))
    parser.add_argument("--calls", type=int, default=60)
    parser.add_argument("--seed", type=int, default=1, help="the readers were developed on seed 0")
    parser.add_argument("--cache", type=Path, help="a file that keeps the transcripts between runs")
    parser.add_argument("--show", action="store_true", help="print the calls of over two turns")
    arguments = parser.parse_args()
    line = Line(arguments.cache)
    for kind in arguments.kinds:
        report(kind, arguments.calls, arguments.seed, line, arguments.show)


if __name__ == "__main__":
    main()
