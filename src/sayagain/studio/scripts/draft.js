// The text being edited, with its history and its file.
// It has the events "changed", as soon as the text differs, and "checked", with the server's form and fault.

import { ask, byId, went } from "./page.js";

export const draft = Object.assign(new EventTarget(), { text: "", fault: null, form: "" });

const BETWEEN_LOOKS = 1500;

const past = [];
const future = [];
let file = { text: "", revision: "" };
let stamps = {};
/** Why what stands in a field did not get into the text, if it did not. */
let refusal = null;
let typingIn = null;
let queue = Promise.resolve();

/** Do some work after all that was asked for before it, so that each edit sees the last one's text. */
export function inTurn(work) {
  const done = queue.then(work);
  queue = done.catch(() => {});
  return done;
}

/**
 * Have the server edit the text. A run of typing in one `place` is one step to undo, and each try starts
 * from the text before it, so that clearing a field on the way loses no comment or synonym.
 */
export function edit(action, given, place = null) {
  return inTurn(async () => {
    const before = draft.text;
    const reply = await ask(action, { text: place && place === typingIn ? past.at(-1) : before, ...given });
    if (draft.text !== before) return { error: "the YAML changed meanwhile" };
    refusal = place && reply.error;
    showState();
    if (!reply.error) {
      step(reply.text, place);
      checked(reply);
    }
    return reply;
  });
}

/** Take text that was typed as YAML. */
export function type(text) {
  step(text, "yaml");
  recheck();
}

export function endTyping() {
  inTurn(() => (typingIn = null));
}

function step(text, place) {
  if (text === draft.text) return;
  if (!place || place !== typingIn) past.push(draft.text);
  future.length = 0;
  typingIn = place;
  become(text);
}

function become(text) {
  if (text !== draft.text) refusal = null;
  draft.text = text;
  showState();
  draft.dispatchEvent(new Event("changed"));
}

function checked({ fault, form }) {
  Object.assign(draft, { fault, form });
  draft.dispatchEvent(new Event("checked"));
}

function recheck() {
  const text = draft.text;
  inTurn(async () => {
    const reply = text === draft.text && (await ask("check", { text }));
    if (reply && went(reply) && text === draft.text) checked(reply);
  });
}

function travel(from, to) {
  inTurn(() => {
    if (!from.length) return;
    to.push(draft.text);
    typingIn = null;
    become(from.pop());
    recheck();
  });
}

export const undo = () => travel(past, future);

const isSaved = () => draft.text === file.text && !refusal;

function showState() {
  byId("saved").textContent = isSaved() ? "saved" : "not saved";
  byId("undo").ariaDisabled = String(!past.length);
  byId("redo").ariaDisabled = String(!future.length);
}

async function open() {
  const before = draft.text;
  const reply = await ask("open");
  if (!went(reply) || draft.text !== before) return;
  const isFirst = !file.revision;
  file = { text: reply.text, revision: reply.revision };
  byId("conflict").hidden = true;
  if (isFirst) become(reply.text);
  else step(reply.text, null);
  showState();
  checked(reply);
}

async function save() {
  const text = draft.text;
  const reply = await ask("save", { text, revision: file.revision });
  byId("conflict").hidden = !reply.conflict;
  if (went(reply) && !reply.conflict) file = { text, revision: reply.revision };
  if (refusal) went({ error: refusal });
  showState();
}

/** Notice a change made elsewhere, to the task file or to a list that it names. */
async function followFiles() {
  const { revision, lists = {}, error } = await ask("revision");
  if (error) return went({ error });
  const hasNewList = Object.keys(stamps).some((name) => name in lists && lists[name] !== stamps[name]);
  stamps = lists;
  if (hasNewList) {
    become(draft.text);
    recheck();
  }
  if (!revision) file.text = null;
  showState();
  const hasChanged = Boolean(revision) && revision !== file.revision;
  // Another version may have its slots in other places, so it is not put under someone who is typing.
  const field = document.activeElement.closest("[data-field]");
  const isBusy = !isSaved() || (field && document.hasFocus());
  byId("conflict").hidden = !(hasChanged && isBusy);
  if (!hasChanged || isBusy) return;
  field?.blur();
  await open();
}

async function keepFollowing() {
  const hasStopped = !document.hidden && (await inTurn(followFiles)) === false;
  if (!hasStopped) setTimeout(keepFollowing, BETWEEN_LOOKS);
}

export function start() {
  inTurn(open);
  keepFollowing();
}

byId("undo").addEventListener("click", undo);
byId("redo").addEventListener("click", () => travel(future, past));
byId("save").addEventListener("click", () => inTurn(save));
byId("reload").addEventListener("click", () => inTurn(open).then(() => byId("undo").focus()));
addEventListener("keydown", (event) => {
  if (event.key?.toLowerCase() !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  document.activeElement.dispatchEvent(new Event("change", { bubbles: true }));
  inTurn(save);
});
addEventListener("beforeunload", (event) => {
  if (!isSaved()) event.preventDefault();
});

/** Dim an element, with a word of why, while the draft is not the `text` that its content is about. */
export function dimUnless(element, text) {
  const isOld = Boolean(element.children.length) && text !== undefined && text !== draft.text;
  element.classList.toggle("earlier", isOld);
}
