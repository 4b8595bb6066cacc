"""Guards for the places that rest on Numba's internals."""

from typing import Annotated, NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba.core import config

from sayagain import kernels as jit
from sayagain.compiler.intrinsics import copy_record, members, prefetch
from sayagain.compiler.lanes import apply_layer, fill, survey, where_at_most, where_equal
from sayagain.compiler.references import refer
from sayagain.kernels import Array, Record, entry, kernel, subroutine

compiled_only = pytest.mark.skipif(config.DISABLE_JIT, reason="nothing is compiled")


class Sample(Record):
    numbers: Annotated[Array, int, 32]
    edges: Annotated[Array, float, 12]
    weights: Annotated[Array, np.float32, 8, 8]
    rows: Annotated[Array, np.float32, 2, 8]
    outputs: Annotated[Array, np.float32, 4]
    masses: Annotated[Array, float, 32]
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
def _exercise(outer, bits):
    first, second = outer.inner.samples[0], outer.inner.samples[1]
    outer.sums[0] = _sum_of_members(bits)
    outer.sums[1], outer.sums[2] = where_equal(first.numbers, 2), where_at_most(first.edges, 0.5)
    apply_layer(first.outputs, first.rows[0], first.weights, first.rows[1], 0.0)
    prefetch(second)
    first.masses[bits & 31] += 0.5
    first.total, outer.sums[3], outer.sums[4] = survey(first.masses)
    fill(first.numbers, 7)
    first.rows[1, 2] = first.numbers[3] + first.edges[-1]
    copy_record(second, first)


@entry
def exercise(outer, bits):
    _exercise(refer(outer), bits)


def _outer():
    rng, samples = np.random.default_rng(0), Sample.zeros(2)
    samples[0].numbers, samples[0].edges = rng.integers(0, 4, 32), rng.random(12)
    samples[0].weights, samples[0].rows = rng.normal(size=(8, 8)), rng.normal(size=(2, 8))
    samples[0].masses[:20] = rng.random(20)
    return Outer(Inner(samples), np.zeros(5, np.int64))


def test_compiled_operations_equal_their_python_definitions():
    compiled, interpreted = _outer(), _outer()
    exercise(compiled, 1 << 59 | 1 << 3 | 1)
    _exercise(interpreted, 1 << 59 | 1 << 3 | 1)
    assert compiled.sums.tolist() == interpreted.sums.tolist()
    assert compiled.sums[0] == 62
    assert compiled.inner.samples[1].outputs.any()
    for name in Sample.dtype.names:
        np.testing.assert_allclose(compiled.inner.samples[name], interpreted.inner.samples[name], atol=1e-5)


@entry
def survey_of(sample):
    return survey(sample.masses)


@given(st.lists(st.sampled_from([0.0, 1e-300, 1e-9, 0.25, 0.5, 3.0, 1e39]), min_size=32, max_size=32))
def test_a_survey_equals_sorting_with_ties_to_the_first(masses):
    expected = (pytest.approx(sum(masses)), *sorted(range(32), key=lambda at: -masses[at])[:2])
    sample = Sample.new(masses=masses)
    assert survey_of(sample) == expected
    assert survey(sample.masses) == expected


@entry
def add_through_both(one, other, numbers):
    one.total += 1.0
    other.total += one.total
    numbers[1] = one.numbers[1] + 1
    return one.total, one.numbers[1]


def test_a_write_is_seen_through_another_name_for_the_same_memory():
    sample = Sample.new()
    assert add_through_both(sample, sample, sample.numbers) == (2.0, 1)


@compiled_only
def test_checked_kernels_refuse_a_computed_index_that_is_negative():
    entry_at = jit.numba.njit(**jit._ENTRY, boundscheck=True)(lambda numbers, at: numbers[at])
    assert entry_at(np.arange(3), 2) == 2
    for outside in (-1, 3):
        with pytest.raises(IndexError):
            entry_at(np.arange(3), outside)


@compiled_only
def test_kernels_count_no_references_and_are_inlined():
    exercise(_outer(), 1)
    fresh = jit.numba.njit(**jit._ENTRY)(exercise.py_func)
    fresh(_outer(), 1)
    code = fresh.inspect_llvm(fresh.signatures[0])
    defined = [line for line in code.splitlines() if line.startswith("define")]
    assert "NRT_incref" not in code
    assert any("_sum_of_members" in line for line in defined)
    assert not any("9_exercise" in line for line in defined)


def test_the_cache_key_follows_a_callee_in_another_file(tmp_path, monkeypatch):
    monkeypatch.setattr(jit, "__file__", str(tmp_path / "jit.py"))
    (tmp_path / "caller.py").write_text("# sayagain.kernels\nfrom sayagain.callee import step\n")
    digests = set()
    for body in ("step = 1", "step = 2"):
        (tmp_path / "callee.py").write_text(body)
        digests.add(jit.source_digest.__wrapped__(tmp_path / "caller.py"))
    assert len(digests) == 2


def test_a_field_that_numpy_would_hide_is_refused():
    with pytest.raises(TypeError, match="size"):
        type("Hidden", (Record,), {"__annotations__": {"size": int}})
