// Importing a column of a spreadsheet.

import { draft, edit } from "./draft.js";
import { ask, byId, latestOnly, offer, onSubmit, sentence, show } from "./page.js";

const [table, columns] = [byId("table"), byId("columns")];
const askLatest = latestOnly();

async function listTables() {
  offer(table, (await ask("files")).tables ?? [], "Choose…");
}

async function showColumns() {
  const reply = table.value ? await askLatest("columns", { text: draft.text, file: table.value }) : { html: "" };
  if (reply) show(columns, reply);
}

function base64(file) {
  return new Promise((resolve) => {
    const reader = Object.assign(new FileReader(), { onloadend: () => resolve(reader.result?.split(",")[1] ?? "") });
    reader.readAsDataURL(file);
  });
}

byId("spreadsheet").addEventListener("shown", listTables);
table.addEventListener("change", showColumns);
byId("upload").addEventListener("change", async ({ target }) => {
  const [file] = target.files;
  if (!file) return;
  const reply = await ask("upload", { text: draft.text, name: file.name, content: await base64(file) });
  target.value = "";
  if (reply.error) return show(columns, reply);
  await listTables();
  table.value = reply.file;
  await showColumns();
});
onSubmit(columns, async ({ slot, alone, ...source }, form) => {
  const { error, remark } = await edit("import_column", { slot, source, alone: Boolean(alone) });
  const status = { className: error ? "error" : "", textContent: sentence(error ?? remark) };
  Object.assign(form.querySelector("[role=status]"), status);
  if (!error) form.reset();
});
