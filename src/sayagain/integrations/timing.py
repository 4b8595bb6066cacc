"""How long a voice adapter waits for each thing."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Timing:
    """In seconds."""

    silence: float = 7.0
    """From the end of a prompt until the lack of a reply counts as a turn."""
    pause: float = 0.8
    """From the last words until the reply is taken to be over. LiveKit decides this itself."""
    keys: float = 3.0
    """From the last key until the entry is taken to be over. # ends it at once."""
    speech: float = 60.0
    """The longest that a caller, or a noise, holds the floor."""
    wait: float = 30.0
    """In place of `silence`, after the caller has asked for a moment."""
    transcript: float = 2.0
    """From the end of speech until, with no words for it, it is taken for a noise."""
    voice: float = 5.0
    """From sending a prompt until, with no sound, the voice is taken to have failed."""
    host: float = 15.0
    """The longest that `digression` or `after_turn` may take."""
