// Starting, following and stopping a training.

import { dimUnless, draft, inTurn } from "./draft.js";
import { ask, byId, show } from "./page.js";

const BETWEEN_LOOKS = 400;
const [start, stop] = [byId("start-training"), byId("stop-training")];
let timer = null;
let trainedOn;

function follow(status) {
  const hadFocus = [start, stop].includes(document.activeElement);
  start.disabled = Boolean(status.running);
  stop.disabled = byId("training").hidden = !status.running;
  if (hadFocus) (status.running ? stop : start).focus();
  byId("written").hidden = !status.written;
  byId("training").firstChild.value = status.done ?? 0;
  byId("stage").textContent = status.stage ?? "";
  show(byId("trained"), status);
  trainedOn = status.written ? status.text : undefined;
  dimUnless(byId("trained"), trainedOn);
  clearTimeout(timer);
  if (status.running) timer = setTimeout(look, BETWEEN_LOOKS);
}

const look = async () => follow(await ask("training_status"));

start.addEventListener("click", () => inTurn(async () => follow(await ask("train", { text: draft.text }))));
stop.addEventListener("click", async () => follow(await ask("stop_training")));
byId("train").addEventListener("shown", look);
draft.addEventListener("changed", () => dimUnless(byId("trained"), trainedOn));
