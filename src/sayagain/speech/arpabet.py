"""Our phonemes as the 39 of PocketSphinx's American English model."""

from functools import cache

from sayagain.phonetics.features import features
from sayagain.phonetics.pronounce import Pronunciation, unstressed

_PAIRS = """
p P  b B  t T  d D  k K  ɡ G  tʃ CH  dʒ JH  f F  v V  θ TH  ð DH  s S  z Z  ʃ SH  ʒ ZH  h HH  m M  n N  ŋ NG
l L  ɹ R  r R  w W  j Y  ɾ T  ʔ T  x K  i IY  iː IY  ɪ IH  e EH  ɛ EH  æ AE  a AE  ɐ AH  ə AH  ʌ AH  ɜ ER
ɜː ER  ɑ AA  ɑː AA  ɒ AA  ɔ AO  ɔː AO  o OW  oː AO  ʊ UH  u UW  uː UW  eɪ EY  aɪ AY  ɔɪ OY  aʊ AW
oʊ OW  əʊ OW
""".split()
_PHONES = dict(zip(_PAIRS[::2], _PAIRS[1::2], strict=True))


def arpabet(pronunciation: Pronunciation) -> str:
    phones: list[str] = []
    for phone in map(_nearest, unstressed(pronunciation)):
        if phone == "R" and phones[-1:] in (["AH"], ["ER"]):
            phones[-1] = "ER"
        else:
            phones.append(phone)
    return " ".join(phones)


@cache
def _nearest(phoneme: str) -> str:
    return _PHONES[min(_PHONES, key=lambda known: len(features(known) ^ features(phoneme)))]
