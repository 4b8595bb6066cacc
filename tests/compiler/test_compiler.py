"""Guards for the places that extend Numba."""

from typing import Annotated, NamedTuple

import numba
import numpy as np
import pytest

from sayagain.compiler import cache
from sayagain.compiler.entry import entry
from sayagain.kernels import Array, Record, dot, fill, kernel, subroutine
from sayagain.sets import members

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "user_cache_path", lambda name: tmp_path / "cache")
    return tmp_path / "cache"


class Sample(Record):
    numbers: Annotated[Array, int, 32]
    weights: Annotated[Array, np.float32, 2, 40]
    total: float


class Inner(NamedTuple):
    samples: Array


class Outer(NamedTuple):
    inner: Inner
    sums: Array


@subroutine
def _sum_of_members(bits):
    total = 0
    for member in members(bits):
        total += member
    return total


@kernel
def _weigh(inner):
    sample = inner.samples[0]
    fill(sample.numbers, 7)
    sample.total = dot(sample.weights[0], sample.weights[1])


def exercise(outer, bits):
    _weigh(outer.inner)
    outer.sums[0], outer.sums[-1] = _sum_of_members(bits), outer.inner.samples[0].numbers[31]


def exercised(function):
    outer = Outer(Inner(Sample.zeros(1)), np.zeros(2, np.int64))
    outer.inner.samples[0].weights = np.arange(40), np.ones(40)
    function(outer, 1 << 59 | 1 << 3 | 1)
    return *outer.sums.tolist(), outer.inner.samples[0].total


EXPECTED = 59 + 3, 7, sum(range(40))


def test_a_kernel_gives_the_same_compiled_and_as_plain_python():
    assert exercised(entry(exercise)) == exercised(exercise) == EXPECTED


def test_an_entry_may_stand_above_a_kernel_that_it_calls():
    compiled = entry(lambda number: _later(number))  # noqa: F821
    globals()["_later"] = kernel(lambda number: 2 * number)
    assert compiled(4) == 8


def test_kernels_count_no_references_and_only_subroutines_are_called():
    compiled = entry(exercise)
    exercised(compiled)
    code = compiled.inspect_llvm(compiled.signatures[0])
    defined = [line for line in code.splitlines() if line.startswith("define")]
    assert "NRT_incref" not in code
    assert any("_sum_of_members" in line for line in defined)
    assert not any("_weigh" in line for line in defined)


def test_compiled_code_is_loaded_from_the_cache():
    exercised(entry(exercise))
    again = entry(exercise)
    assert exercised(again) == EXPECTED
    assert again._cache_hits


@pytest.mark.parametrize(
    "damage",
    [
        lambda code: b"",
        lambda code: code[: len(code) // 2],
        lambda code: code[:900] + b"\xcc" * 99 + code[999:],
    ],
)
def test_a_damaged_cache_is_replaced(folder, damage):
    exercised(entry(exercise))
    (file,) = (folder / "kernels").iterdir()
    file.write_bytes(damage(file.read_bytes()))
    mending, after = entry(exercise), entry(exercise)
    assert exercised(mending) == exercised(after) == EXPECTED
    assert after._cache_hits
    assert not mending._cache_hits


def test_a_cache_that_cannot_be_written_stops_nothing(folder):
    folder.write_text("a file in the folder's place")
    assert exercised(entry(exercise)) == EXPECTED


def test_the_cache_key_follows_a_callee_in_another_file(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_PACKAGE", tmp_path)
    (tmp_path / "caller.py").write_text(
        "from sayagain.kernels import kernel\nfrom sayagain.callee import step\n"
    )
    digests = set()
    for body in ("step = 1", "step = 2"):
        (tmp_path / "callee.py").write_text(body)
        digests.add(cache.source_digest.__wrapped__(tmp_path / "caller.py"))
    assert len(digests) == 2


def test_a_field_that_numpy_would_hide_is_refused():
    with pytest.raises(TypeError, match="size"):
        type("Hidden", (Record,), {"__annotations__": {"size": int}})
