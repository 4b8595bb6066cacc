// The figures and the suggested changes, which follow each edit.

import { draft, edit, undo } from "./draft.js";
import { byId, latestOnly, show, went } from "./page.js";

const PAUSE_IN_TYPING = 200;
const SLOW = 4000;
const COMPILING = "The first run compiles the simulator, which takes about a minute. You can edit and call meanwhile.";

const [outlook, suggestions] = [byId("outlook"), byId("suggestions")];
const askLatest = latestOnly();
const page = crypto.randomUUID();
let jobs = 0;
let timer = null;
let hasRun = false;

function setStatus(figures, changes = figures) {
  byId("figures-status").textContent = figures;
  byId("changes-status").textContent = changes;
}

/** Show a reply, with the same parts unfolded as before. */
function refresh(element, reply) {
  const title = (details) => details.firstChild.textContent;
  const unfolded = [...element.querySelectorAll("details[open]")].map(title);
  show(element, reply);
  for (const details of element.querySelectorAll("details")) details.open ||= unfolded.includes(title(details));
  element.classList.remove("outdated");
}

async function predict() {
  const { text } = draft;
  const slow = setTimeout(() => hasRun || draft.fault || setStatus(COMPILING), SLOW);
  const figures = await askLatest("figures", { text, page, number: ++jobs });
  clearTimeout(slow);
  if (!figures) return;
  hasRun = true;
  refresh(outlook, figures);
  byId("summary").textContent = figures.summary ?? "";
  byId("summary").classList.remove("outdated");
  setStatus("", "Trying changes…");
  const changes = await askLatest("suggestions", { text, page, number: ++jobs });
  if (!changes) return;
  refresh(suggestions, changes);
  suggestions.inert = false;
  byId("changes-tab").textContent = changes.count ? `Changes (${changes.count})` : "Changes";
  setStatus("");
}

draft.addEventListener("changed", () => {
  clearTimeout(timer);
  askLatest.drop();
  for (const element of [outlook, suggestions, byId("summary")]) element.classList.add("outdated");
  suggestions.inert = byId("applied").hidden = true;
  byId("changes-tab").textContent = "Changes";
});
draft.addEventListener("checked", () => {
  clearTimeout(timer);
  setStatus(draft.fault ? "The task has a fault. Figures follow once it is mended." : "Simulating…");
  if (!draft.fault) timer = setTimeout(predict, PAUSE_IN_TYPING);
});
suggestions.addEventListener("click", async ({ target }) => {
  const { edits, advice } = target.dataset;
  if (!edits || !went(await edit("apply", { edits }))) return;
  byId("applied").hidden = false;
  byId("applied").firstChild.textContent = `Applied: ${advice}.`;
  byId("undo-change").focus();
});
byId("undo-change").addEventListener("click", () => {
  undo();
  byId("changes-tab").focus();
});
