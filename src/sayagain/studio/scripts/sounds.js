// Reading, hearing and correcting pronunciations.

import { draft, edit } from "./draft.js";
import { ask, byId, latestOnly, onSubmit, show, went } from "./page.js";

const list = byId("sound-list");
const askLatest = latestOnly();

async function listSounds() {
  // With a fault, the list stays, since a correction in it may be the cause.
  if (byId("sounds").hidden || (draft.fault && list.children.length)) return;
  const reply = await askLatest("pronunciations", { text: draft.text, sought: byId("sought").value });
  if (!reply) return;
  const label = list.contains(document.activeElement) && document.activeElement.ariaLabel;
  const typed = [...list.querySelectorAll("input")].filter((input) => input.value !== input.defaultValue);
  const labelled = (name) => [...list.querySelectorAll("[aria-label]")].find((each) => each.ariaLabel === name);
  show(list, reply);
  for (const { ariaLabel, value } of typed) if (labelled(ariaLabel)) labelled(ariaLabel).value = value;
  labelled(label)?.focus();
}

byId("sounds").addEventListener("shown", listSounds);
byId("sought").addEventListener("input", listSounds);
draft.addEventListener("checked", listSounds);
list.addEventListener("click", async ({ target }) => {
  if (!target.dataset.words) return;
  const typed = target.form.elements.respelling.value.trim();
  const words = typed && !typed.startsWith("/") ? typed : target.dataset.words;
  const reply = await ask("say", { text: draft.text, words });
  if (!went(reply)) return;
  byId("player").src = `data:audio/wav;base64,${reply.wav}`;
  byId("player").play().catch(({ name }) => name === "AbortError" || went({ error: "the browser could not play it" }));
});
onSubmit(list, async ({ respelling }, form) => went(await edit("correct", { value: form.dataset.value, respelling })));
