"""Run this against the release whose formats are being recorded, with the name of the folder to fill."""

import gzip
import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from caller import finish, give, is_right, keys, shown, truthful, words
from fastapi.testclient import TestClient

import sayagain
from sayagain.integrations.http import create_app

TODAY = "2030-03-04"
SECRET = "a secret for tests only"

# Each policy's task, and the command that makes it.
POLICIES = {
    "neural": ("trip", "train"),
    "max_wrong": ("trip", "train", "--max-wrong", "0.5%"),
    "tuned_bands": ("trip", "evaluate", "--policy", "tuned-bands"),
    "tuned_belief": ("trip", "evaluate", "--policy", "tuned-belief"),
    "always_confirm": ("trip", "evaluate", "--policy", "always-confirm"),
    "read_back": ("trip", "evaluate", "--policy", "read-back"),
    "rule_file": ("trip", "evaluate", "--policy", "tasks/trip_rules.yaml"),
    "levels": ("levels", "train"),
    "flags": ("flags", "train"),
    "solved": ("levels", "solve"),
    "search": ("lunch", "train"),
    "search_rule": ("lunch", "evaluate", "--policy", "always-confirm"),
    "numbers": ("order", "train"),
    "pieces": ("order", "evaluate", "--policy", "tasks/order_rules.yaml"),
    "every": ("every", "evaluate", "--policy", "tasks/every_rules.yaml"),
}

# For each slot of a task: what the caller wants, and what it is misheard as.
_PAIR = {"day": ("Thursday", "Tuesday"), "town": ("Dalton", "Walton")}
WISHES = {
    "trip": {"origin": ("Dalton", "Walton"), "destination": ("Leeds", "Lewes"), "day": ("Sunday", "Monday")},
    "levels": _PAIR,
    "flags": _PAIR,
    "lunch": {"food": ("Indian", "Italian"), "area": ("west", "south"), "price": ("cheap", "moderate")},
    "order": {
        "surname": ("Reid", "Reed"),
        "account": ("0417052", "0417852"),
        "day": ("2030-03-05", "2030-03-15"),
    },
    "every": {
        "size": ("large", "small"),
        "surname": ("Reid", "Reed"),
        "origin": ("Leeds", "Lewes"),
        "destination": ("York", "Derby"),
        "account": ("04170", "04178"),
        "extension": ("512", "592"),
        "card": ("123455", "123456"),
        "plate": ("BD51", "PD51"),
        "day": ("2030-03-05", "2030-03-15"),
        "pickup": ("14:30", "14:15"),
    },
}
NO_SUCH_LUNCH = {"food": "Thai", "area": "west", "price": "expensive"}
NEAR = {"Dalton": "Daltin", "Leeds": "Leets", "Thursday": "Thirsday", "Indian": "Indien", "York": "Yolk"}
STARTS = {
    "trip": [{"known": {"origin": "DLT"}}, {"candidates": {"destination": ["Leeds", "Lewes", "York"]}}],
    "levels": [{"known": {"day": "Thursday"}}],
    "order": [{"known": {"account": "0417052"}, "candidates": {"surname": ["Reed", "Reid"]}}],
}


def write_json(path, data):
    text = json.dumps(data, indent=1) + "\n"
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_bytes(gzip.compress(text.encode(), mtime=0) if path.endswith(".gz") else text.encode())


def compress(path):
    Path(f"{path}.gz").write_bytes(gzip.compress(Path(path).read_bytes(), mtime=0))
    Path(path).unlink()


def goal_of(task):
    return {slot: wanted for slot, (wanted, _) in WISHES[task].items()}


def right_for(task, goal):
    """A search need not ask for every slot, and no call for an optional one."""
    return {
        name: [next((each.id for each in slot.values if each.value == goal[name]), None) or goal[name]]
        + [None] * bool(slot.optional or task.database)
        for name, slot in task.slots.items()
    }


def write_policy(name):
    """One that is already there is kept, since other files hold its hash."""
    task, command, *options = POLICIES[name]
    path = Path(f"policies/{name}.json")
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory() as out:
            options += ["--save", f"{out}/policy.json"] if command == "evaluate" else ["-o", out]
            options += [] if command == "solve" else ["--workers", "1"]
            arguments = [sys.executable, "-m", "sayagain", command, f"tasks/{task}.yaml", *options]
            subprocess.run(arguments, check=True, stdout=subprocess.DEVNULL)
            path.write_bytes(Path(out, "policy.json").read_bytes())
    policy, goal = sayagain.load_policy(path), goal_of(task)
    scores = sayagain.evaluate(f"tasks/{task}.yaml", policy, dialogs=5000, workers=1)
    return {
        "task": task,
        "goal": goal,
        "right": right_for(policy.task, goal),
        "success": scores.success.mean,
        "turns": scores.turns.mean,
    }


def mishaps(call, task, goal):
    """What may happen at this prompt in place of a clear answer."""
    prompt = call.prompt
    found = {
        "silence": ["hear", None],
        "no match": ["hear", "what is the weather like"],
        "repeat": ["hear", "say that again"],
    }
    if prompt.confirms:
        is_true = all(goal[slot] == read for slot, read in prompt.confirms.items())
        found["bare no" if not is_true else "yes heard as no"] = ["hear", "no", 0.9 if not is_true else 0.4]
        if prompt.act == "confirm":
            found["answer by key"] = ["press", "1" if is_true else "2"]
            found["parsed answer"] = ["hear_values", {}, ["yes" if is_true else "no", 0.9]]
    if prompt.act == "greet":
        found["several values"] = ["hear", " and ".join(words(*each) for each in [*goal.items()][:3]), 0.6]
    if prompt.act in ("ask", "ask_confirm", "ask_open"):
        slot = prompt.asks[0]
        wanted, misheard, kind = goal[slot], WISHES[task][slot][1], call.policy.task.slots[slot].type
        found["misheard"] = ["hear", misheard, 0.5]
        found["low score"] = ["hear", wanted, 0.45]
        found["n-best"] = ["hear", [[misheard, 0.45], [wanted, 0.4]]]
        found["parsed values"] = ["hear_values", {slot: [[misheard, 0.4], [wanted, 0.35]]}]
        if wanted in NEAR:
            found["near match"] = ["hear", NEAR[wanted], 0.8]
        if slot == "surname":
            found["spelling unasked"] = ["hear", " ".join(wanted.upper()), 0.9]
        if kind in ("digits", "date", "time"):
            found["keys unasked"] = ["press", keys(wanted)]
        if kind == "digits":
            found["first digits"] = ["hear", wanted[:-3] or wanted[0], 0.9]
            found["lost digit"] = ["hear_values", {slot: [[wanted[:-1] + "?", 0.9]]}]
        if task == "order" and kind == "date":
            found["tomorrow"] = ["hear", "tomorrow", 0.9]
    return found


def scripted(policy, task, seed, log=None):
    """A call with up to three mishaps, saved at every turn."""
    luck = random.Random(seed)
    goal = NO_SUCH_LUNCH if task == "lunch" and seed % 2 else goal_of(task)
    start = {"today": TODAY} | luck.choice([{}, {}, *STARTS.get(task, [])])
    call, turns, covers = policy.start(**start, log=log, speaker=f"caller-{seed % 10}"), [], set(start)
    left = 3
    ending = luck.choice([None] * 6 + [["hang_up"], ["hear", "let me talk to someone"]])
    while True:
        turns.append({"state": call.save(), **shown(call)})
        covers |= {call.prompt.act} | ({f"{call.prompt.act} for a piece"} if call.move.piece else set())
        if call.outcome:
            break
        reply = truthful(call.prompt, goal)
        if ending and len(turns) == 4:
            reply = ending
        elif left and luck.random() < (0.2 if task == "every" else 0.5):
            mishap, reply = luck.choice(sorted(mishaps(call, task, goal).items()))
            covers.add(mishap)
            left -= 1
        elif reply[0] == "hear" and reply[1].startswith("no, "):
            covers.add(f"correction after {call.prompt.act}")
        elif reply[:2] == ["hear", "yes"]:
            covers.add(f"bare yes after {call.prompt.act}")
        turns[-1]["reply"] = reply
        give(call, reply)
    covers = sorted(covers - {"today"} | {call.outcome})
    right = right_for(policy.task, goal)
    return {"covers": covers, "start": start, "goal": goal, "right": right, "turns": turns}


def can_be_finished(policy, script):
    """Not so where the policy took a misheard value without reading it out, or gave up."""
    return all(
        turn["outcome"] or is_right(finish(policy.resume(turn["state"]), script["goal"]), script["right"])
        for turn in script["turns"]
    )


def write_calls(name):
    """The few calls that between them cover most."""
    task, policy = POLICIES[name][0], sayagain.load_policy(f"policies/{name}.json")
    scripts, chosen, covered = [scripted(policy, task, seed) for seed in range(300)], [], set()
    while scripts and len(chosen) < 12:
        best = max(scripts, key=lambda each: (len(set(each["covers"]) - covered), -len(each["turns"])))
        scripts.remove(best)
        if not set(best["covers"]) - covered:
            break
        if can_be_finished(policy, best):
            chosen.append(best)
            covered |= set(best["covers"])
        else:
            print(f"  left out a call of {name} that ends with {best['turns'][-1]['values']}")
    assert chosen, f"no call of {name} can be finished"
    write_json(f"calls/{name}.json.gz", chosen)
    print(name, len(chosen), "calls,", sum(len(each["turns"]) for each in chosen), "states")
    print("  covers", ", ".join(sorted(covered)))
    return covered


def write_http():
    policy, goal = sayagain.load_policy("policies/always_confirm.json"), goal_of("trip")
    client = TestClient(create_app(policy, secret=SECRET))
    response = client.post("/start", json={"today": TODAY}).json()
    for text in (words("origin", goal["origin"]), "yes"):
        response = client.post("/hear", json={"state": response["state"], "text": text}).json()
    write_json("http.json", {"secret": SECRET, "response": response})


def write_logs():
    Path("logs").mkdir(exist_ok=True)
    found = {}
    for name, policy_name, count in (
        ("simulated", "neural", 60),
        ("simulated_every", "every", 6),
        ("simulated_search", "search", 20),
        ("live", "rule_file", 40),
        ("live_table", "levels", 30),
        ("masked", "numbers", 20),
    ):
        task, path = POLICIES[policy_name][0], Path(f"logs/{name}.jsonl")
        policy = sayagain.load_policy(f"policies/{policy_name}.json")
        path.unlink(missing_ok=True)
        log = sayagain.CallLog(path, mask=["account"] if name == "masked" else [])
        if name.startswith("simulated"):
            for call in sayagain.simulate(f"tasks/{task}.yaml", policy, dialogs=count):
                log.write(call)
        else:
            for seed in range(count):
                scripted(policy, task, seed, log)
        result = sayagain.fit(f"tasks/{task}.yaml", [path])
        found[name] = {
            "task": task,
            "policy": policy_name,
            "calls": count,
            "used": result.used[0].model_dump(mode="json", exclude={"digest"}),
            "measured": [each.name for each in result.inputs if each.measured],
        }
    return found


def write_fitted():
    luck, towns = random.Random(0), ["Bolton", "Dalton", "Walton", "Leeds", "Lewes", "York"]
    rows = ["said,heard,confidence,speaker,source"]
    for number in range(120):
        said = towns[number % 6]
        heard = luck.choice([said] * 8 + ["", towns[(number + 1) % 6]])
        score = luck.uniform(0.5, 1) if heard == said else luck.uniform(0.1, 0.7)
        rows.append(f"{said},{heard},{score:.2f},voice-{number // 12},synthetic")
    Path("logs/heard.csv").write_text("\n".join(rows) + "\n")
    result = sayagain.fit("tasks/trip.yaml", ["logs/simulated.jsonl", "logs/heard.csv"])
    result.save("tasks/fitted.yaml")
    return {"measured": [each.name for each in result.inputs if each.measured]}


def write_adaptive():
    Path("adaptive").mkdir(exist_ok=True)
    policy = sayagain.load_policy("policies/levels.json")
    agent = sayagain.AdaptivePolicy(policy)
    for name in ("steady", "relearning"):
        if name == "relearning":
            agent.relearn()
        for call in sayagain.simulate("tasks/levels.yaml", policy, dialogs=200):
            agent.learn(call)
        agent.save(f"adaptive/{name}.json")
        agent.policy.save(f"adaptive/{name}_policy.json")


def main(folder):
    os.chdir(Path(__file__).parent / folder)
    expected = {"policies": {name: write_policy(name) for name in POLICIES}}
    print(Counter(each for name in POLICIES for each in write_calls(name)))
    write_http()
    write_adaptive()
    expected |= {"logs": write_logs(), "fitted": write_fitted()}
    for name in expected["logs"]:
        compress(f"logs/{name}.jsonl")
    write_json("expected.json", expected)
    write_json(
        "expected_tasks.json.gz",
        {
            name: sayagain.load_task(f"tasks/{name}.yaml").model_dump(mode="json", exclude_defaults=True)
            for name in (*WISHES, "fitted")
        },
    )


if __name__ == "__main__":
    main(sys.argv[1])
