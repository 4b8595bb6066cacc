"""A fault in a log or an export is named without repeating what may be a caller's words."""

from typing import Literal

import pytest
from pydantic import BaseModel, Field

from sayagain.fitting.transcript_format import validated_quietly
from sayagain.inputs.problems import Problem


class Line(BaseModel):
    role: Literal["agent", "user"] = "user"
    text: str = Field(default="", max_length=5)
    seconds: float = 0.0


@pytest.mark.parametrize("private", ["Maria Garcia", "Maria O'Neill", 'Maria "Mo" O\'Neill', "Maria " * 30])
@pytest.mark.parametrize(
    ("key", "cause"), [("role", "is not known"), ("text", "is longer than"), ("seconds", "expected a number")]
)
def test_no_kind_of_fault_quotes_the_input(key, cause, private):
    with pytest.raises(Problem, match=f"{key}: .*{cause}") as raised:
        validated_quietly(Line, {key: private})
    assert "Maria" not in str(raised.value) and "Neill" not in str(raised.value)
