import subprocess
import sys

import espeakng_loader
import pytest

from sayagain.phonetics.espeak import to_ipa

_SCRIPT = """
import pathlib, sys, espeakng_loader
from sayagain.phonetics import espeak

espeakng_loader.get_data_path = lambda: sys.argv[1]
espeak._OPEN_FILES = pathlib.Path(sys.argv[2])
sys.stdout.buffer.write((espeak.to_ipa("hello", "en-gb") + espeak.to_ipa("bonjour", "fr")).encode())
"""


@pytest.mark.parametrize("length", [159, 160, 300])
@pytest.mark.parametrize("open_files", ["/proc/self/fd", "absent"])
def test_its_data_may_lie_under_a_long_path(tmp_path, length, open_files):
    data = tmp_path / ("d" * (length - len(bytes(tmp_path)) - 1))
    data.symlink_to(espeakng_loader.get_data_path())
    printed = subprocess.check_output([sys.executable, "-c", _SCRIPT, data, open_files])
    assert printed.decode() == to_ipa("hello", "en-gb") + to_ipa("bonjour", "fr")
