"""Guards for the places that rest on Numba's internals."""

from typing import Annotated, NamedTuple

import numpy as np
import pytest
from numba.core import config

from sayagain import jit
from sayagain.intrinsics import apply_layer, copy_record, members, where_at_most, where_equal
from sayagain.jit import Array, Record, entry, kernel, subroutine
from sayagain.references import refer

compiled_only = pytest.mark.skipif(config.DISABLE_JIT, reason="nothing is compiled")


class Sample(Record):
    numbers: Annotated[Array, int, 32]
    edges: Annotated[Array, float, 12]
    weights: Annotated[Array, np.float32, 8, 8]
    rows: Annotated[Array, np.float32, 3, 8]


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
    apply_layer(first.rows[2], first.rows[0], first.weights, first.rows[1], 0.0)
    copy_record(second, first)


@entry
def exercise(outer, bits):
    _exercise(refer(outer), bits)


def _outer():
    rng, samples = np.random.default_rng(0), Sample.zeros(2)
    samples[0].numbers, samples[0].edges = rng.integers(0, 4, 32), rng.random(12)
    samples[0].weights, samples[0].rows = rng.normal(size=(8, 8)), rng.normal(size=(3, 8))
    return Outer(Inner(samples), np.zeros(3, np.int64))


def test_compiled_operations_equal_their_python_definitions():
    compiled, interpreted = _outer(), _outer()
    exercise(compiled, 1 << 59 | 1 << 3 | 1)
    _exercise(interpreted, 1 << 59 | 1 << 3 | 1)
    assert compiled.sums.tolist() == interpreted.sums.tolist()
    assert compiled.sums[0] == 62
    assert compiled.inner.samples[1].rows[2].any()
    for name in Sample.dtype.names:
        np.testing.assert_allclose(compiled.inner.samples[name], interpreted.inner.samples[name], atol=1e-5)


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
    (tmp_path / "caller.py").write_text("from sayagain.jit import entry\nfrom sayagain.callee import step\n")
    digests = set()
    for body in ("step = 1", "step = 2"):
        (tmp_path / "callee.py").write_text(body)
        digests.add(jit.source_digest.__wrapped__(tmp_path / "caller.py"))
    assert len(digests) == 2


def test_a_field_that_numpy_would_hide_is_refused():
    with pytest.raises(TypeError, match="size"):
        type("Hidden", (Record,), {"__annotations__": {"size": int}})
