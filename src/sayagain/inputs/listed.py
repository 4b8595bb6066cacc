"""One entry of a list of values, with the other ways to say it."""

from typing import Any

from sayagain.inputs.fields import Amount, Name, Section, Texts
from sayagain.inputs.problems import Problem, under, validated
from sayagain.inputs.text import quoted


class Value(Section):
    value: Name
    id: Name | None = None
    """Returned in place of the value."""
    synonyms: Texts = ()
    weight: Amount = 1.0
    """How often callers want it, relative to the other values."""
    pronunciations: Texts = ()
    """Overrides eSpeak: a respelling, or IPA between slashes."""
    detail: Name | None = None
    """The end of `value`, after a comma, that tells it from others of the same name."""

    @property
    def name(self) -> str:
        """The value without its `detail`."""
        return self.value.removesuffix(with_detail("", self.detail)) if self.detail else self.value

    @classmethod
    def spelled_out(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return {"value": data} if isinstance(data, str | int | float) else data
        if "pronunciation" in data:
            if "pronunciations" in data:
                raise Problem("give this or `pronunciations`, not both", "pronunciation")
            return {"pronunciations" if key == "pronunciation" else key: item for key, item in data.items()}
        return data


def with_detail(name: str, detail: str) -> str:
    return f"{name}, {detail}"


def merge_duplicates(values: tuple[Value, ...]) -> tuple[Value, ...]:
    """Make one value of those that differ only in case."""
    merged: dict[str, Value] = {}
    for position, value in enumerate(values):
        first = merged.setdefault(key := value.value.casefold(), value)
        if first is value:
            continue
        if first.id and value.id and first.id != value.id:
            raise Problem(
                f"{quoted(value.value)} is listed twice, with the IDs {quoted(first.id)} and "
                f"{quoted(value.id)}; a caller could not say which, so give them different names",
                position,
            )
        both = {
            "value": first.value,
            "id": first.id or value.id,
            "detail": first.detail,
            "synonyms": first.synonyms + value.synonyms,
            "pronunciations": first.pronunciations + value.pronunciations,
        }
        # Stated weights add up, but a row that is merely repeated does not become likelier.
        stated = [each.weight for each in (first, value) if "weight" in each.model_fields_set]
        with under(position):
            merged[key] = validated(Value, both | ({"weight": sum(stated)} if stated else {}))
    return tuple(merged.values())
