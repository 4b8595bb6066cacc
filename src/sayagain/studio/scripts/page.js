// What every part of the page uses. HTML from the server is already escaped; all else is set as text.

export const byId = (id) => document.getElementById(id);

/** Ask the server to do something. A failure comes back as a reply with `error`. */
export async function ask(action, given = {}) {
  try {
    const headers = { "Content-Type": "application/json" };
    const response = await fetch(action, { method: "POST", headers, body: JSON.stringify(given) });
    return response.ok ? await response.json() : { error: await response.text() };
  } catch {
    return { error: "the studio has stopped; copy any unsaved YAML before you close this page" };
  }
}

/** Make an `ask` whose reply is null if another was asked for in the meantime, or `drop` was called. */
export function latestOnly() {
  let latest = 0;
  const askLatest = async (action, given) => {
    const mine = ++latest;
    const reply = await ask(action, given);
    return mine === latest ? reply : null;
  };
  askLatest.drop = () => latest++;
  return askLatest;
}

export const sentence = (text) => (/[.?]$/.test(text) ? text : `${text}.`);

/** Show a reply's HTML in an element, or else its error. */
export function show(element, reply) {
  if (!reply.error) {
    element.innerHTML = reply.html;
    return;
  }
  const note = Object.assign(document.createElement("p"), { className: "error", textContent: sentence(reply.error) });
  element.replaceChildren(note);
}

/** Show a reply's error at the top of the page, or clear the last one. Tell whether all went well. */
export function went(reply) {
  Object.assign(byId("trouble"), { hidden: !reply.error, textContent: sentence(reply.error ?? "") });
  return !reply.error;
}

/** Handle the forms in an element, with their fields by name. */
export function onSubmit(element, handle) {
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    handle(Object.fromEntries(new FormData(event.target)), event.target);
  });
}

/** Offer some files in a select, after an entry for none if that has a label. The choice is kept. */
export function offer(select, names, none) {
  const chosen = select.value;
  select.replaceChildren(...(none ? [new Option(none, "")] : []), ...names.map((name) => new Option(name, name)));
  if (names.includes(chosen)) select.value = chosen;
}
