// Opening a call log.

import { dimUnless, draft } from "./draft.js";
import { ask, byId, latestOnly, offer, onSubmit, show } from "./page.js";

const form = byId("open-log");
let comparedWith;
const views = [
  { action: "failed_calls", element: byId("failed"), askLatest: latestOnly(), meanwhile: "" },
  { action: "drift", element: byId("drift"), askLatest: latestOnly(), meanwhile: "Comparing with the prediction…" },
];

byId("logs").addEventListener("shown", async () => {
  const { logs = [], policies = [] } = await ask("files");
  offer(form.elements.log, logs);
  offer(form.elements.policy, policies, "The task, untrained");
  form.hidden = !logs.length;
  byId("no-logs").hidden = !form.hidden;
});
draft.addEventListener("changed", () => dimUnless(byId("drift"), comparedWith));
onSubmit(form, async (given) => {
  const { text } = draft;
  comparedWith = given.policy ? undefined : text;
  for (const { element, askLatest, meanwhile } of views) {
    askLatest.drop();
    element.textContent = meanwhile;
  }
  // The calls come first, since the verdict may have to wait for the simulator.
  for (const { action, element, askLatest } of views) {
    const reply = await askLatest(action, { text, ...given });
    if (!reply) return;
    show(element, reply);
    dimUnless(byId("drift"), comparedWith);
    if (reply.error && action === "failed_calls") return byId("drift").replaceChildren();
  }
});
