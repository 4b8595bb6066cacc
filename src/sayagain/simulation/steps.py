"""The simulator's stages, compiled for a Python loop to call one at a time."""

from sayagain.compiler.references import refer
from sayagain.dialog.action import Action
from sayagain.dialog.belief import Belief
from sayagain.dialog.evidence import Evidence
from sayagain.kernels import Array, entry
from sayagain.models.tables import Model
from sayagain.simulation.caller import Caller
from sayagain.simulation.generation import hear_prompt
from sayagain.simulation.goal import draw_caller
from sayagain.simulation.recognition import recognize
from sayagain.simulation.utterance import speak


@entry
def draw_goal(world: Model, caller: Caller, seed: int, number: int, scratch: Array) -> None:
    draw_caller(refer(world), refer(caller), seed, number, scratch)


@entry
def reply_to(world: Model, belief: Belief, action: Action, caller: Caller, said: Evidence) -> None:
    hear_prompt(refer(world), refer(belief), action, refer(caller))
    if not caller.mind.hung_up:
        speak(refer(world), refer(belief), action, refer(caller), refer(said))


@entry
def mishear(
    world: Model, belief: Belief, action: Action, caller: Caller, said: Evidence, heard: Evidence
) -> None:
    recognize(refer(world), refer(belief), action, refer(caller), refer(said), refer(heard))
