from itertools import count

import pytest

from sayagain.progress import meanwhile


def test_work_done_meanwhile_gives_its_result():
    with meanwhile(lambda progress: 7) as work:
        assert work.result() == 7


def test_an_interruption_stops_work_that_would_never_end():
    def endless(progress):
        for step in count():
            progress("Counting", 1 - 1 / (step + 1))

    with pytest.raises(KeyboardInterrupt), meanwhile(endless) as work:
        raise KeyboardInterrupt
    assert work.done()
