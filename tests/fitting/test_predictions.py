import pytest

import sayagain
from sayagain.dialog.exchange import Reply
from sayagain.fitting.replay import Replay
from sayagain.language.meaning import Mention, Move
from sayagain.policy.strategy import Rule, SlotRule, Strategy
from sayagain.runtime.policy import Policy
from sayagain.simulation.simulator import Simulator
from sayagain.task.load import task_from
from sayagain.task.settings import with_settings


def width(estimate):
    return estimate.high - estimate.low


def test_intervals_span_the_fits_uncertainty_for_any_number_of_workers(cities, rows, table):
    task = sayagain.fit(cities, table([row | {"speaker": ""} for row in rows[:400]])).task
    one, two = (sayagain.evaluate(task, "never-confirm", dialogs=40_000, workers=count) for count in (1, 2))
    assert one.wrong == two.wrong
    sure = sayagain.evaluate(task.model_copy(update={"fitted": None}), "never-confirm", dialogs=40_000)
    # Some 15% of 400 utterances were substitutions, and never confirming commits every one.
    assert width(one.wrong) == pytest.approx(2 * 1.96 * (0.15 * 0.85 / 400) ** 0.5, rel=0.4)
    assert width(sure.wrong) < width(one.wrong) / 4


def test_speakers_who_differ_widen_the_draws(cities, table):
    def spread(speaker_of):
        rows = [
            {
                "said": "Reno",
                "heard": "" if number % 10 < (number // 100 % 2) * 6 else "Reno",
                "speaker": speaker_of(number),
            }
            for number in range(800)
        ]
        draws = sayagain.fit(cities, table(rows)).task.fitted.settings["slots.city.error_rate"].draws
        return max(draws) - min(draws)

    assert spread(lambda number: f"s{number // 100}") > 3 * spread(lambda number: "")


def test_a_replayed_caller_is_one_speaker(cities, table):
    rows = [
        {"said": "Reno", "heard": "Reno", "speaker": "clear"},
        {"said": "Reno", "heard": "Tulsa", "speaker": "faint"},
    ] * 30
    rows += [{"said": word, "heard": word, "speaker": ""} for word in ("yes", "no")]
    line = Replay(cities, table(rows))
    result = sayagain.evaluate(cities, "always-confirm", line=line, dialogs=200)
    assert line.share == 1
    # Were speakers mixed within a call, nearly every call would succeed in the end.
    assert result.success.mean == pytest.approx(0.5, abs=0.1)


def test_numbers_are_replayed_digit_by_digit(table):
    task = task_from({"slots": {"code": {"type": "digits", "length": 3}}})
    rows = [{"said": digit, "heard": 5 if digit == 9 else digit} for digit in range(10)]
    result = sayagain.evaluate(task, "never-confirm", line=Replay(task, table(rows)), dialogs=300)
    assert result.success.mean == pytest.approx(0.9**3, abs=0.08)


def test_a_result_from_before_the_last_is_weak_evidence_with_a_longer_memory(cities):
    def belief(memory):
        task = with_settings(
            cities, {"asr.repeat_memory": memory, "actions": ("ask",), "asr.error_rate": 0.5}
        )
        call = Policy(
            task,
            Simulator(task).channels,
            Strategy(
                name="", rule=Rule(holds="likeliest", default=SlotRule(reject_below=1.0, accept_from="never"))
            ),
        ).start()
        found = []
        for value in ("Reno", "Miami", "Reno"):
            call.hear_values({"city": [(value, None)]})
            found.append(dict(call.beliefs["city"])["Reno"])
        return found

    short, long = belief(1), belief(6)
    assert long[:2] == short[:2] and long[1] < long[2] < short[2]


def tracking(task):
    strategy = Strategy(name="", rule=Rule(holds="likeliest"))
    return Policy(task, Simulator(task).channels, strategy).start().engine


def test_repeating_a_value_unprompted_keeps_the_belief_in_it(cities):
    engine = tracking(with_settings(cities, {"user.changes_mind": 0.04}))
    reply = Reply(mentions=(Mention("city", (("Reno", None),)),))
    engine.follow(Move("ask", ("city",)))
    engine.take(reply)
    first = float(engine.belief.slots[0].probability)
    engine.follow(Move("ground"))
    engine.take(reply)
    assert engine.belief.slots[0].probability >= first > 0.5


def test_a_value_that_the_log_first_shows_being_confirmed_is_believed(cities):
    engine, reply = tracking(cities), Reply(True, mentions=(Mention("city", (("Reno", None),)),))
    engine.follow(Move("confirm", reads={"city": ("Reno",)}))
    engine.take(reply)
    assert engine.belief.slots[0].probability > 0.9
