"""The table of the kinds of slot, and the making of a slot from a task file's keys."""

from pkgutil import resolve_name
from typing import Any

from sayagain.inputs.fields import Section
from sayagain.inputs.problems import Problem, validated
from sayagain.inputs.text import quoted, suggestion
from sayagain.slots.slot import Slot

KINDS = {
    "list": "sayagain.slots.list:ListSlot",
    "digits": "sayagain.slots.digits:DigitsSlot",
    "code": "sayagain.slots.code:CodeSlot",
    "date": "sayagain.slots.date:DateSlot",
    "time": "sayagain.slots.time:TimeSlot",
    "number": "sayagain.slots.number:NumberSlot",
    "money": "sayagain.slots.money:MoneySlot",
    "boolean": "sayagain.slots.boolean:BooleanSlot",
    "name": "sayagain.slots.name:NameSlot",
    "email": "sayagain.slots.email:EmailSlot",
    "phone": "sayagain.slots.phone:PhoneSlot",
    "postcode": "sayagain.slots.postcode:PostcodeSlot",
    "address": "sayagain.slots.address:AddressSlot",
    "text": "sayagain.slots.text:TextSlot",
}
"""The class for each `type`. A kind's module is imported only when a task uses it."""

_LIST_KEYS = {"values": "takes_values", "allow_any": "is_closed_list", "tell_apart_by": "is_closed_list"}
"""Keys that every slot has, with the class attribute that says whether a kind may use them."""


class _Typed(Section, extra="ignore"):
    type: str = "list"


def kind_named(name: str) -> type[Slot]:
    """Return the class for a `type`."""
    if name not in KINDS:
        raise Problem(f"{quoted(name)} is not known; {suggestion(name, KINDS, 'choices')}", "type")
    return resolve_name(KINDS[name])


def slot_from(keys: Any) -> Slot:
    """Make the slot that a task file's keys describe, or raise a `Problem`."""
    if isinstance(keys, Slot):
        return keys
    if isinstance(keys, list):
        raise Problem("put a slot's list under `values`")
    keys = {} if keys is None else keys
    name = validated(_Typed, keys).type
    if isinstance(keys.get("values"), str):
        raise Problem("write a list as [one, two] and a file as {file: names.txt}", "values")
    kind = kind_named(name).variant(keys)
    misplaced = {key: owners for key in keys if key not in kind.model_fields and (owners := _owners(key))}
    for key, item in keys.items():
        # The key that was meant may be another kind's, as when the `type` was forgotten too.
        if key not in kind.model_fields and key not in misplaced and item is not None:
            known = dict.fromkeys(each for other in KINDS for each in kind_named(other).model_fields)
            raise Problem(f"unknown key; {suggestion(str(key), known, 'keys')}", str(key))
    slot = validated(kind, {key: item for key, item in keys.items() if key not in misplaced})
    for key, attribute in _LIST_KEYS.items():
        if getattr(slot, key) and not getattr(slot, attribute):
            raise _misplaced(key, name)
    for key, owners in misplaced.items():
        # A key that is left empty or at its default says nothing.
        if keys[key] is not None and str(keys[key]) != str(kind_named(owners[0]).model_fields[key].default):
            raise _misplaced(key, name)
    return slot


def _owners(key: str) -> list[str]:
    """Return the kinds that take a key. This imports every kind, so it is only for keys out of place."""
    if key in _LIST_KEYS:
        return [name for name in KINDS if getattr(kind_named(name), _LIST_KEYS[key])]
    return [name for name in KINDS if key in kind_named(name).model_fields]


def _misplaced(key: str, name: str) -> Problem:
    if name in _owners(key):
        return Problem("this does not go with the slot's other keys", key)
    return Problem(f"this is for slots of `type` {' or '.join(_owners(key))}, not {name}", key)
