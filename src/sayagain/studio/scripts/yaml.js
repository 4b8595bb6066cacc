// The YAML editor, and the notice of a fault.

import { draft, endTyping, type } from "./draft.js";
import { byId, sentence } from "./page.js";
import { openTab } from "./tabs.js";

const [editor, lines] = [byId("text"), byId("lines")];

function drawLines() {
  if (byId("yaml").hidden) return;
  const texts = draft.text.split("\n");
  while (lines.children.length > texts.length) lines.lastChild.remove();
  texts.forEach((text, at) => {
    const line = lines.children[at] ?? lines.appendChild(document.createElement("div"));
    if (line.textContent !== text) line.textContent = text;
    line.classList.toggle("at-fault", at + 1 === draft.fault?.line);
  });
}

function showFault() {
  const field = document.querySelector("#form:not([hidden]) [aria-invalid=true]");
  if (field) {
    field.closest("details").open = true;
    return field.focus();
  }
  openTab("yaml");
  const start = draft.text.split("\n", draft.fault.line - 1).reduce((sum, line) => sum + line.length + 1, 0);
  editor.setSelectionRange(start, start);
  editor.focus({ preventScroll: true });
  lines.querySelector(".at-fault")?.scrollIntoView({ block: "center" });
}

draft.addEventListener("changed", () => {
  if (editor.value !== draft.text) editor.value = draft.text;
  drawLines();
});
draft.addEventListener("checked", () => {
  const { fault } = draft;
  byId("fault").hidden = !fault;
  byId("fault").firstChild.textContent = fault ? sentence(fault.message) : "";
  Object.assign(byId("show-fault"), { hidden: !fault?.line, textContent: `Go to line ${fault?.line}` });
  drawLines();
});
byId("yaml").addEventListener("shown", drawLines);
byId("show-fault").addEventListener("click", showFault);
editor.addEventListener("input", () => type(editor.value));
editor.addEventListener("blur", endTyping);
