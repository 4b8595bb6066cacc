"""A caller's end of the line, the same for both frameworks."""

import asyncio
from dataclasses import dataclass

RATE = 8000
CHARACTERS_A_SECOND = 15
SYNTHESIS_SECONDS = 0.3


@dataclass
class Heard:
    text: str
    seconds: float = 0.0

    @property
    def is_whole(self):
        return self.seconds > len(self.text) / CHARACTERS_A_SECOND - 0.15


class Phone:
    """A framework's subclass gives `connect`, `hang_up`, `history`, `detect`, `transcribe` and `key`."""

    def __init__(self, call, *, min_words=0, lag=0.3, failures=(), **options):
        self.call, self.min_words, self.lag, self.options = call, min_words, lag, options
        self.failures = list(failures)
        """For each synthesis to come: None, "error", "stall" or "midway"."""
        self.heard: list[Heard] = []
        self.synthesized: list[str] = []
        self.model_runs = 0
        self.ended = asyncio.get_running_loop().create_future()
        self._playing, self._last_sound, self._listened, self._tasks = None, 0.0, 0, []

    async def synthesize(self, text):
        """Yield sound whose samples say which text they are of."""
        self.synthesized.append(text)
        sample, failure = len(self.synthesized).to_bytes(2, "little"), (self.failures or [None]).pop(0)
        await asyncio.sleep(3600 if failure == "stall" else SYNTHESIS_SECONDS)
        if failure == "midway":
            yield sample * RATE
            await asyncio.sleep(0.5)
        if failure:
            raise ConnectionError("the voice is down")
        yield sample * (RATE * len(text) // CHARACTERS_A_SECOND)

    async def play(self, sound):
        seconds = len(sound) / 2 / RATE
        if number := int.from_bytes(sound[:2], "little"):
            if number != self._playing:
                self._playing = number
                self.heard.append(Heard(self.synthesized[number - 1]))
            self.heard[-1].seconds += seconds
            self._last_sound = asyncio.get_running_loop().time() + seconds
        await asyncio.sleep(seconds)

    async def prompt_begins(self):
        """Wait until the next prompt has played for a moment, and return its text."""
        async with asyncio.timeout(45):
            while len(self.heard) <= self._listened:
                await asyncio.sleep(0.05)
        self._listened = len(self.heard)
        await asyncio.sleep(0.3)
        return self.heard[-1].text

    async def prompt(self):
        """Listen to the next prompt to its end, and return its text."""
        await self.prompt_begins()
        await self.quiet()
        return self.heard[self._listened - 1].text

    async def quiet(self):
        while asyncio.get_running_loop().time() < self._last_sound + 0.3:
            await asyncio.sleep(0.05)

    async def speak(self, *words, seconds=0.6, lag=None):
        """Speak for a while. Each of `words` is a text or an N-best list, and comes as a transcript later."""
        await self.detect(True)
        await asyncio.sleep(seconds)
        await self.detect(False)

        async def recognize():
            await asyncio.sleep(self.lag if lag is None else lag)
            for piece in words:
                await self.transcribe([(piece, None)] if isinstance(piece, str) else piece)

        self._tasks.append(asyncio.create_task(recognize()))

    async def answer(self, *replies):
        """Reply to each of the next prompts once it has ended. Keys end in #."""
        for reply in replies:
            await self.prompt()
            await (self.press(reply) if reply.endswith("#") else self.speak(reply))

    async def press(self, keys):
        for key in keys:
            await asyncio.sleep(0.05)
            await self.key(key)

    def said(self, role):
        return [text for who, text in self.history() if who == role]

    async def turns(self):
        """Hang up, and return the best transcript of each turn that the call took. Silence is empty."""
        await self.hang_up()
        return [(turn.heard.transcripts or [("",)])[0][0] for turn in self.call.record().turns]
