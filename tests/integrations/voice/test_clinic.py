"""Whole calls through both adapters, with every kind of trouble at once."""

import asyncio
import random
from datetime import date

import pytest

import sayagain

pytestmark = pytest.mark.extras
PATIENTS = [{"id": "P7", "name": "Maria Lopez", "birth_date": "1984-03-09", "zip": "02139"}]
VISIT = {"phone": "617 555 0142", "insured": "yes", "services": "a checkup", "day": "next Friday"}
CALLERS = {
    "P7": {"name": "Maria Lopez", "birth_date": "March 9th 1984", "zip": "02139"},
    None: {"name": "Tom Baker", "birth_date": "May 2nd 1971", "zip": "02114"},
}


@pytest.fixture(scope="module")
def clinic():
    return sayagain.policy_for("clinic")


class Diary:
    """Offers the free times once there is a day, and finds that the first choice has just gone."""

    def __init__(self):
        self.has_offered, self.booked = False, []

    async def update(self, call):
        await asyncio.sleep(0.2)
        if call.outcome is None and call.beliefs["day"] and not self.has_offered:
            self.has_offered = True
            call.offer("time", ["09:00", "11:15", "14:30"])
        if call.outcome == "completed" and call.values["time"] == "09:00":
            call.reject("time", say="That time has just gone.")
        elif call.outcome == "completed":
            self.booked.append(call.values["time"])


async def answer_parking(text):
    return "There is parking behind the building."


@pytest.mark.parametrize("min_words", [0, 2])
@pytest.mark.parametrize("identity", CALLERS)
@pytest.mark.parametrize("seed", range(2))
async def test_a_visit_is_booked(dial, clinic, identity, min_words, seed):
    call = clinic.start(today=date(2027, 3, 1), directory=clinic.directory(PATIENTS))
    diary, luck, truth = Diary(), random.Random(seed), CALLERS[identity] | VISIT | {"time": "nine AM"}
    options = {"after_turn": diary.update, "digression": answer_parking, "min_words": min_words, "lag": 1.5}
    failures, asides = [None, "error", None, None, "stall", None, "midway"], ["hold on", "is there parking?"]
    manners = ["barges in", "waits", "is transcribed late"]
    luck.shuffle(manners)
    async with dial(call, failures=failures, **options) as phone:
        while (text := await phone.prompt_begins()) and call.outcome is None:
            prompt, manner = call.prompt, manners[len(phone.heard) % 3]
            if "has just gone" in text:
                truth["time"] = "two thirty"
            if prompt.asks == ("phone",):
                await phone.press("6175550142#")
                continue
            if manner != "barges in":
                await phone.quiet()
            if asides and len(phone.heard) > 3:
                await phone.speak(asides.pop())
                continue
            words = ", ".join(truth[slot] for slot in prompt.asks)
            words = words or ("yes that's right" if prompt.confirms else "I need an appointment")
            await phone.speak(words, lag=3.5 if manner == "is transcribed late" else 1.5)
        await phone.ended

        assert (call.outcome, call.identity, diary.booked) == ("completed", identity, ["14:30"])
        assert (call.values["name"], call.values["phone"]) == (truth["name"], "+16175550142")
        assert (call.values["services"], call.values["insured"]) == (["checkup"], "yes")
        assert not phone.failures and phone.model_runs == 0
        assert "6175550142#" in phone.said("user") and "is there parking?" in phone.said("user")
        assert sum(not one.is_whole for one in phone.heard) >= 3
        assert phone.heard[-1].is_whole and "2:30" in phone.heard[-1].text
