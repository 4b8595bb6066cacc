import pytest

import sayagain
from sayagain.__main__ import main
from sayagain.fitting.provenance import inputs
from sayagain.report.figures import share


def test_a_share_is_never_rounded_to_all():
    assert [share(each) for each in (0.9999, 0.99995, 0.99996, 1)] == ["99.99%", ">99.99%", ">99.99%", "100%"]


def test_levels_are_listed_in_place_of_the_inputs_that_they_replace():
    names = {each.name for each in inputs(sayagain.load_task("young"))}
    assert "asr.levels" in names and not names & {"asr.error_rate", "asr.lost", "asr.auc"}


def test_an_interrupt_during_the_first_imports_is_quiet(monkeypatch):
    def interrupt(name):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="130"):
        patch.delattr(sayagain, "cli", raising=False)
        patch.setattr(sayagain, "__getattr__", interrupt)
        main()
