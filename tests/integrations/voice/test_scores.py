"""Results are shaped as Pipecat's services put them in `TranscriptionFrame.result`."""

import math
from types import SimpleNamespace as Object

import pytest

from sayagain.integrations.scores import joined, n_best_in


def alternatives(*scores):
    return [
        Object(transcript=text, confidence=score, words=[]) for text, score in zip("AB", scores, strict=True)
    ]


AWS_ITEMS = [
    {"Content": "New", "Type": "pronunciation", "Confidence": 0.9},
    {"Content": "York", "Type": "pronunciation", "Confidence": 0.4},
    {"Content": ".", "Type": "punctuation"},
]
ELEVENLABS_WORDS = [
    {"text": "York", "type": "word", "logprob": math.log(0.5)},
    {"text": " ", "type": "spacing", "logprob": -9.0},
    {"text": "(cough)", "type": "audio_event", "logprob": -9.0},
]
SONIOX_TOKENS = [
    {"text": text, "confidence": score} for text, score in (("Yo", 0.8), ("rk", 0.6), (".", 0.1))
]
RESULTS = {
    "deepgram": (Object(channel=Object(alternatives=alternatives(0.7, 0.2))), [("A", 0.7), ("B", 0.2)]),
    "deepgram flux": (
        {"transcript": "York", "words": [{"word": "York", "confidence": 0.6}]},
        [("York", 0.6)],
    ),
    "google": (Object(alternatives=alternatives(0.7, 0.0)), [("A", 0.7), ("B", None)]),
    "google, unset": (Object(alternatives=alternatives(0.0, 0.0)), [("A", None), ("B", None)]),
    "aws": ({"Alternatives": [{"Transcript": "New York.", "Items": AWS_ITEMS}]}, [("New York.", 0.4)]),
    "gladia": ({"data": {"utterance": {"text": "York", "confidence": 0.8, "words": []}}}, [("York", 0.8)]),
    "soniox": (SONIOX_TOKENS, [("York", 0.6)]),
    "elevenlabs": ({"text": "York", "words": ELEVENLABS_WORDS}, [("York", 0.5)]),
    "elevenlabs, sure": ({"words": [{"text": "York", "type": "word", "logprob": 0.0}]}, [("York", 1.0)]),
    "elevenlabs, no timestamps": ({"text": "York", "words": None}, [("York", None)]),
    "assemblyai": (Object(words=[Object(text="York", confidence=0.3)]), [("York", 0.3)]),
    "azure": (Object(result=Object(json='{"DisplayText": "York."}')), [("York", None)]),
    "azure, detailed": (
        Object(result=Object(json='{"NBest": [{"Display": "York.", "Confidence": 0.8}]}')),
        [("York.", 0.8)],
    ),
    "damaged": (Object(result=Object(json="{"), words=3, alternatives=[None]), [("York", None)]),
    "none": (None, [("York", None)]),
}


@pytest.mark.parametrize("provider", RESULTS)
def test_scores_in_providers_results(provider):
    result, n_best = RESULTS[provider]
    assert n_best_in(result, "York") == n_best


def test_an_alternative_with_no_score_does_not_borrow_one():
    pieces = [[("Dalton", 0.5), ("Bolton", None)], [("please", 0.9)]]
    assert joined(pieces) == [("Dalton please", 0.5), ("Bolton please", None)]
