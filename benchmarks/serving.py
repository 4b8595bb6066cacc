"""`serve` under load, while its policy is replaced and it is killed and started again.

python benchmarks/serving.py [--calls 2000] [--clients 32]

Scripted callers give a doctor, a day, a party's size and a card number in words, and check what is read to
them. A client sends a request again until it is answered, and sends one in 20 twice. The clients share the
machine with the server.
"""

import argparse
import http.client
import json
import os
import re
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import sayagain

DOCTORS = ["Adams", "Baker", "Clark", "Evans", "Foster", "Hughes", "Jordan", "Morgan"]
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]
DIGITS = "zero one two three four five six seven eight nine".split()
CARDS = ["4111111111111111", "5555555555554444", "4012888888881881"]
"""Numbers that payment providers publish for tests."""
RESENT = 0.05


def task(doctors: list[str], question: str) -> dict[str, Any]:
    slots = {
        "doctor": {"values": doctors, "ask": question},
        "day": {"values": DAYS},
        "people": {"type": "number", "range": [1, 9], "ask": "For how many people?"},
        "card": {"type": "digits", "length": 16, "check": "luhn", "must_confirm": True},
    }
    return {"name": "visit", "slots": slots, "order": "fixed", "actions": ["ask", "confirm", "read_back"]}


class Server:
    def __init__(self, folder: Path) -> None:
        self.folder, self.port = folder, 0

    def start(self) -> None:
        options = "--port", str(self.port), "--log", str(self.folder / "calls.jsonl")
        self.process = subprocess.Popen(
            [sys.executable, "-m", "sayagain", "serve", str(self.folder / "policy.json"), *options],
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"SAYAGAIN_SECRET": "only for this benchmark"},
        )
        self.port = int(re.findall(r":(\d+)/docs", self.process.stdout.readline())[0])

    def kill(self) -> None:
        self.process.kill()
        self.process.communicate()


class Client:
    def __init__(self, port: int) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        self.seconds: list[float] = []
        self.failures = 0

    def request(self, path: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
        for _ in range(1200):
            started = time.perf_counter()
            try:
                method, text = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
                self.connection.request(method, path, text, {"content-type": "application/json"})
                response = self.connection.getresponse()
                answer = json.loads(response.read())
            except (OSError, http.client.HTTPException):
                self.connection.close()
                self.failures += 1
                time.sleep(0.1)
                continue
            assert response.status == 200, answer
            self.seconds += [time.perf_counter() - started] * (path == "/hear")
            return answer
        raise TimeoutError("the server did not come back")

    def phone(self, number: int) -> tuple[str, bool]:
        """Make one call, and return its ID and whether it was completed with the caller's values."""
        chance = Random(number)
        goal = {
            "doctor": chance.choice(DOCTORS),
            "day": chance.choice(DAYS),
            "people": str(chance.randint(1, 9)),
            "card": chance.choice(CARDS),
        }
        body = self.request("/start", {"speaker": str(number)})
        while body["outcome"] is None:
            prompt = body["prompt"]
            if prompt["asks"]:
                value = goal[prompt["asks"][0]]
                text = " ".join(DIGITS[int(digit)] for digit in value) if value.isdigit() else value
            else:
                text = "yes" if prompt["confirms"].items() <= goal.items() else "no"
            message = {"state": body["state"], "text": text}
            for _ in range(1 + (chance.random() < RESENT)):
                body = self.request("/hear", message)
        return body["id"], (body["outcome"], body["values"]) == ("completed", goal)


def run(folder: Path, calls: int, clients: int) -> dict[str, Any]:
    (policy := sayagain.policy_for(task(DOCTORS, "Which doctor?"))).save(folder / "policy.json")
    updated = sayagain.update(policy, task(["Abbott", *DOCTORS], "Who would you like to see?"))
    (server := Server(folder)).start()
    ended: list[tuple[str, bool]] = []

    def work(first: int) -> Client:
        client = Client(server.port)
        for number in range(first, calls, clients):
            ended.append(client.phone(number))
        return client

    try:
        with ThreadPoolExecutor(clients) as pool:
            started, jobs = time.perf_counter(), [pool.submit(work, first) for first in range(clients)]

            def wait_for(share: float) -> None:
                while len(ended) < share * calls and not all(job.done() for job in jobs):
                    time.sleep(0.01)

            wait_for(0.15)
            updated.save(folder / "policy.json")
            while Client(server.port).request("/health")["policy"] != updated.fingerprint:
                time.sleep(0.1)
            wait_for(0.6)
            server.kill()
            server.start()
            finished = [job.result() for job in jobs]
        elapsed = time.perf_counter() - started
    finally:
        server.kill()
    lines = [json.loads(line) for line in (folder / "calls.jsonl").read_text().splitlines()]
    logged, seconds = (
        Counter(line["id"] for line in lines),
        [each for one in finished for each in one.seconds],
    )
    return {
        "calls": len(ended),
        "not completed rightly": sum(not is_right for _, is_right in ended),
        "lost": sum(call not in logged for call, _ in ended),
        "doubled": len(lines) - len({line["speaker"] for line in lines}),
        "policies in the log": len({line["fingerprint"] for line in lines}),
        "requests that were cut off": sum(client.failures for client in finished),
        "turns a second": round(len(seconds) / elapsed),
        "median ms": round(1000 * float(np.median(seconds))),
        "99th percentile ms": round(1000 * float(np.percentile(seconds, 99))),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=2000)
    parser.add_argument("--clients", type=int, default=32)
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        print(json.dumps(run(Path(folder), arguments.calls, arguments.clients), indent=2))


if __name__ == "__main__":
    main()
