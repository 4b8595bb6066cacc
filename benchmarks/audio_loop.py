"""One real loop: measure, fit, train, then calls through audio in other voices.

python benchmarks/audio_loop.py [--calls 320] [--voices m2,m4,...]
"""

import argparse
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy.stats import t as student

import sayagain
from sayagain.evaluation.scores import Estimate
from sayagain.simulation.conversation import Conversation, converse
from sayagain.simulation.simulator import Simulator
from sayagain.speech.line import AudioLine
from sayagain.speech.voices import CALLING_VOICES
from sayagain.task.load import task_from

CITIES = """Austin, Boston, Houston, Dallas, Denver, Dayton, Newark, New York, Portland, Oakland, Phoenix,
Seattle, Tucson, Tulsa, Fresno, Reno, Madison, Jackson, Memphis, Miami"""
DAYS = "Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday"
SEED = 1
SIMULATED_CALLS = 2_000


def over_voices(figures: Sequence[float], voices: int) -> Estimate:
    """Calls in one voice are alike, so the interval is Student's over the voices' means."""
    means = np.array([np.mean(figures[voice::voices]) for voice in range(voices)])
    margin = student.ppf(0.975, voices - 1) * means.std(ddof=1) / np.sqrt(voices)
    return Estimate(means.mean(), means.mean() - margin, means.mean() + margin)


def shown(estimate: Estimate, scale: float = 1.0, decimals: int = 1) -> str:
    mean, low, high = (
        f"{scale * each:.{decimals}f}" for each in (estimate.mean, estimate.low, estimate.high)
    )
    return f"{mean} ({low} to {high})"


def mishearings(calls: Sequence[Conversation]) -> Iterator[tuple[str, bool]]:
    """For each value and each answer that was said: where it stood, and whether it was misheard."""
    for call in calls:
        failed: dict[tuple[str, str | None], bool] = {}
        for exchange in call.exchanges:
            said, heard = exchange.said, exchange.heard
            if said.answer is not None:
                yield "yes or no", heard.answer != said.answer
            found = {(mention.slot, mention.hypotheses[0][0]) for mention in heard.mentions}
            alone = exchange.move.act == "ask" and len(said.mentions) == 1
            for value in ((mention.slot, mention.hypotheses[0][0]) for mention in said.mentions):
                if value not in failed:
                    yield "first try, alone" if alone else "first try, among other words", value not in found
                elif failed[value]:
                    yield "again, after an error", value not in found
                failed[value] = value not in found


def print_mishearings(name: str, calls: Sequence[Conversation]) -> None:
    counts = Counter(mishearings(calls))
    totals = {kind: counts[kind, True] + counts[kind, False] for kind, _ in sorted(counts)}
    rates = (f"{kind} {counts[kind, True] / total:.1%} of {total}" for kind, total in totals.items())
    print(f"  misheard, {name}: {'; '.join(rates)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=320)
    parser.add_argument("--voices", default=",".join(CALLING_VOICES), help="The callers'; at least two.")
    arguments = parser.parse_args()

    slots = {"city": CITIES, "day": DAYS}
    task = task_from({"slots": {name: {"values": text.split(",")} for name, text in slots.items()}})
    with tempfile.TemporaryDirectory() as folder:
        measured = sayagain.measure(task, table := Path(folder, "measured.csv"))
        fitted = sayagain.fit(task, table).task
    for name, counts in (measured.by_slot | measured.by_speaker).items():
        errors = (counts.lost + counts.substituted) / counts.utterances
        print(f"measured, {name or 'yes or no'}: {errors:.1%} of {counts.utterances} misheard", flush=True)
    print(f"fitted: repeat {fitted.asr.repeat:.2f}, caller spread {fitted.asr.caller_spread:.2f}")

    training = sayagain.train(fitted, workers=1)
    bands = training.baselines["tuned-bands"]
    policies = {"learned": training.policy, "tuned-bands": bands.policy}
    predicted = {"learned": training.scores, "tuned-bands": bands.scores}
    world, line = Simulator(fitted, workers=1).world, AudioLine(fitted, voices=[arguments.voices])
    calls: dict[str, list[Conversation]] = {name: [] for name in policies}
    for number in range(arguments.calls):
        for name, policy in policies.items():
            calls[name].append(converse(world, policy, SEED, number, line))

    voices = len(line.voices)
    print(f"\n{arguments.calls} calls in {voices} synthetic voices. Observed intervals are over voices.")
    for name, policy in policies.items():
        print(name)
        for figure, scale, decimals, observed in (
            ("success", 100, 1, [call.outcome == "success" for call in calls[name]]),
            ("wrong", 100, 1, [call.outcome == "wrong" for call in calls[name]]),
            ("turns", 1, 2, [call.result.turns for call in calls[name]]),
            ("reward", 1, 1, [call.result.reward for call in calls[name]]),
        ):
            both = getattr(predicted[name], figure), over_voices(observed, voices)
            print(
                "  {}: predicted {}, observed {}".format(figure, *(shown(e, scale, decimals) for e in both))
            )
        print(
            "  acts: " + ", ".join(f"{act} {n:.2f}" for act, n in predicted[name].acts.items() if n >= 0.01)
        )
        simulated = [converse(world, policy, SEED, number) for number in range(SIMULATED_CALLS)]
        print_mishearings("simulated", simulated)
        print_mishearings("in audio", calls[name])
    gains = [ours.result.reward - theirs.result.reward for ours, theirs in zip(*calls.values(), strict=True)]
    print(
        f"learned minus tuned-bands, reward: predicted {shown(bands.difference.reward)}, "
        f"observed {shown(over_voices(gains, voices))}"
    )
    print(f"CPU time, without eSpeak's processes: {time.process_time():.0f} s")


if __name__ == "__main__":
    main()
