// The form. The server draws it after each edit, and this keeps what the user is in the middle of.

import { draft, edit, endTyping } from "./draft.js";
import { byId, onSubmit, went } from "./page.js";

const fields = byId("fields");
const controls = (root) => [...root.querySelectorAll("[data-field]")];
const sections = () => [...fields.querySelectorAll("details")];
/** For each field, how many of its edits the server has yet to answer. */
const unanswered = new Map();
const isInUse = (control) => control === document.activeElement || unanswered.get(control.dataset.field);
let isReplacing = false;

async function send(control) {
  const { field } = control.dataset;
  const count = (change) => unanswered.set(field, (unanswered.get(field) ?? 0) + change);
  count(1);
  const isRenaming = "whenLeft" in control.dataset;
  const reply = await edit("set_field", { field, typed: control.value }, isRenaming ? null : field);
  count(-1);
  if (!went(reply) && isRenaming) control.value = control.defaultValue;
}

/** Change a form of the same shape in place. Replacing it would drop a click that has begun. */
function update(fresh) {
  const own = controls(fields);
  controls(fresh).forEach((next, at) => {
    const control = own[at];
    const [box, nextBox] = [control.closest(".field"), next.closest(".field")];
    if (!isInUse(control) && control.value !== next.value) {
      if (next.options) control.replaceChildren(...[...next.options].map((option) => option.cloneNode(true)));
      control.value = next.value;
    }
    if (next.rows) control.rows = next.rows;
    if ("whenLeft" in control.dataset) control.defaultValue = next.defaultValue;
    Object.assign(control, { ariaInvalid: next.ariaInvalid, placeholder: next.placeholder });
    box.querySelector("span").textContent = nextBox.querySelector("span").textContent;
    box.querySelector(".error").replaceWith(nextBox.querySelector(".error"));
  });
  const summaries = fields.querySelectorAll("summary");
  fresh.querySelectorAll("summary").forEach((next, at) => {
    if (summaries[at].textContent !== next.textContent) summaries[at].replaceChildren(...next.childNodes);
  });
}

function replace(fresh) {
  const title = (section) => section.querySelector("summary").firstChild.textContent;
  const [before, active] = [sections(), document.activeElement];
  const typed = controls(fields).filter(isInUse);
  const hadFocus = fields.contains(active);
  const { selectionStart, selectionEnd } = active;
  isReplacing = true; // Removing the field that has the focus counts as leaving it.
  fields.replaceChildren(fresh);
  isReplacing = false;
  const same = (old) => controls(fields).find((control) => control.dataset.field === old.dataset.field);
  sections().forEach((section, at, all) => {
    const old = all.length === before.length ? before[at] : before.find((each) => title(each) === title(section));
    section.open = old?.open ?? false;
  });
  for (const old of typed) if (same(old)) same(old).value = old.value;
  if (!hadFocus) return;
  const next = same(active) ?? fields.querySelector("summary");
  next?.focus();
  if (selectionStart != null) next?.setSelectionRange?.(selectionStart, selectionEnd);
}

draft.addEventListener("checked", () => {
  const { content } = Object.assign(document.createElement("template"), { innerHTML: draft.form });
  const shape = (root) => [...root.querySelectorAll("[data-field], button")].map((each) => each.dataset.field).join();
  (shape(content) && shape(content) === shape(fields) ? update : replace)(content);
  const atFault = fields.querySelector("[aria-invalid=true]");
  if (atFault) atFault.closest("details").open = true;
});

fields.addEventListener("input", ({ target }) => "whenLeft" in target.dataset || send(target));
fields.addEventListener("focusout", () => isReplacing || endTyping());
fields.addEventListener("change", ({ target }) => {
  const isNewName = "whenLeft" in target.dataset && target.value !== target.defaultValue;
  if (isNewName && !isReplacing && !unanswered.get(target.dataset.field)) send(target);
});
fields.addEventListener("click", async ({ target }) => {
  if (target.dataset.removes) went(await edit("remove", { button: target.dataset.removes }));
});
onSubmit(byId("add-slot"), async (given, form) => {
  if (!went(await edit("add_slot", given))) return;
  form.reset();
  const added = controls(fields).findLast((control) => "whenLeft" in control.dataset);
  added.closest("details").open = true;
  added.focus();
});
