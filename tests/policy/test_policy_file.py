import copy
import gc
import json
import pickle
from base64 import b64decode, b64encode

import numpy as np
import pytest

import sayagain


@pytest.fixture
def path(trained, tmp_path):
    trained.policy.save(tmp_path / "policy.json")
    return tmp_path / "policy.json"


def test_a_saved_policy_does_exactly_what_was_trained(trained, path):
    result = sayagain.evaluate("trains", path, against=trained.policy.strategy, dialogs=5000)
    assert result.difference.reward.low == result.difference.reward.high == 0
    assert sayagain.load_policy(path).task == trained.policy.task


def _set(*keys, to):
    def change(data):
        for key in keys[:-1]:
            data = data[key]
        data[keys[-1]] = to

    return change


def _set_item(name, place, to):
    def change(data):
        array = _array(data["channels"][0], name).copy()
        array[place] = to
        data["channels"][0][name] = b64encode(array.tobytes()).decode()

    return change


def _array(channel, name):
    return np.frombuffer(b64decode(channel[name]), "<i4" if name in ("heard_as", "sound") else "<f8")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (_set("version", to=3), "newer sayagain"),
        (_set("version", to="one"), "version"),
        (_set("format", to="other"), "not a policy file"),
        (_set_item("heard_as", 3, to=9999), "not in the list"),
        (_set_item("sound", 0, to=-1), "not in the list"),
        (_set_item("heard_as", 3, to=-2), "not in the list"),
        (_set_item("error", 0, to=1.5), "at most 1"),
        (_set_item("share", 0, to=np.nan), "at most 1"),
        (_set("channels", 0, "lost", to="AAAA"), "base64"),
        (_set("channels", 0, "lost", to="é"), "base64"),
        (_set("channels", 0, "sound", to=[2**40]), "at most"),
        (_set("pronunciations", "Monday", to="m 9"), "not a phoneme"),
        (_set("pronunciations", "Monday", to="m " * 5000), "limit"),
        (_set("channels", 0, "error", to=[0.1]), "differ in length"),
        (_set("channels", to=[]), "do not match"),
        (_set("task", "slots", "day", "values", to=["Monday"]), "do not match"),
        (_set("task", "max_turns", to=0), "at least 1"),
        (_set("strategy", "network", "weights", 0, 0, to=[1.0]), "shape"),
        (_set("strategy", "network", "biases", 0, 0, to=float("nan")), "finite"),
        (_set("strategy", "rule", "slots", to={"nowhere": {}}), "nowhere"),
    ],
)
def test_damage_is_named(path, change, cause):
    data = json.loads(path.read_text())
    change(data)
    path.write_text(json.dumps(data))
    with pytest.raises(sayagain.InputError, match=cause) as raised:
        sayagain.load_policy(path)
    assert "policy.json" in str(raised.value)


@pytest.mark.parametrize("content", [b"", b"\x80\x04\x95pickle", b"[" * 100_000, b"[1]", None], ids=range(5))
def test_other_files_are_refused(path, content):
    path.write_bytes(path.read_bytes()[:5000] if content is None else content)
    with pytest.raises(sayagain.InputError, match="not a policy file"):
        sayagain.load_policy(path)


def test_a_failed_write_leaves_the_earlier_file(trained, path, monkeypatch):
    def fail(descriptor):
        raise KeyboardInterrupt

    path.write_text("earlier")
    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(KeyboardInterrupt):
        trained.policy.save(path)
    assert [(each.name, each.read_text()) for each in path.parent.iterdir()] == [("policy.json", "earlier")]


def test_sorting_the_keys_leaves_the_slots_in_order(trained, path):
    data, slots = json.loads(path.read_text()), list(trained.policy.task.slots)
    path.write_text(json.dumps(data, sort_keys=True))
    assert list(sayagain.load_policy(path).task.slots) == slots != sorted(slots)
    path.write_text(json.dumps(data | {"slot_order": slots[1:]}))
    with pytest.raises(sayagain.InputError, match="slot_order"):
        sayagain.load_policy(path)


def test_both_versions_hold_the_same_confusions(trained, path):
    data = json.loads(path.read_text())
    del data["pronunciations"]
    for channel in data["channels"]:
        channel |= {
            name: _array(channel, name).tolist() for name in ("error", "lost", "heard_as", "share", "sound")
        }
    older = path.with_name("older.json")
    older.write_text(json.dumps(data | {"version": 1}))
    assert sayagain.load_policy(older).file_text() == path.read_text()
    for way, channel in sayagain.load_policy(path).channels.items():
        np.testing.assert_equal(vars(channel), vars(trained.policy.channels[way]))


def test_loading_does_not_pronounce_the_values_again(path, monkeypatch):
    asked = []
    monkeypatch.setattr(
        "sayagain.phonetics.pronounce._pronounce", lambda text, language: asked.append(text) or ("m",)
    )
    policy = sayagain.load_policy(path)
    respellings = {text for value in policy.task.slots["origin"].values for text in value.pronunciations}
    assert [text for text in asked if text not in respellings] == [policy.task.name]


def test_calls_are_tied_to_the_bytes_of_the_file(trained, path):
    assert sayagain.load_policy(path).fingerprint == trained.policy.fingerprint
    path.write_text(path.read_text() + "\n")
    policy = sayagain.load_policy(path)
    assert policy.fingerprint != trained.policy.fingerprint
    assert (
        pickle.loads(pickle.dumps(policy)).fingerprint == copy.copy(policy).fingerprint == policy.fingerprint
    )


def test_a_copy_shares_what_the_policy_has_built(path):
    policy = sayagain.load_policy(path)
    assert copy.copy(policy).listener is policy.listener


def test_a_failed_load_leaves_the_garbage_collector_running(tmp_path):
    with pytest.raises(sayagain.InputError):
        sayagain.load_policy(tmp_path)
    assert gc.isenabled()
