// The start screen: paste text, open a file, or go on with a document.

import { ask, query, send } from "./api.js";
import { button, onClick, onFileChosen, unsay } from "./controls.js";
import { byId, element } from "./dom.js";
import { eraseDocument } from "./erasing.js";

// It goes with its tab, since deleting a client in another browser cannot reach this one.
const PASTED_KEY = `pasted${location.pathname}`;
const pasted = byId("pasted");

// Release 0.3.0 kept it for good.
for (const key of Object.keys(localStorage).filter((each) => each.startsWith("pasted/"))) {
  sessionStorage.setItem(key, localStorage.getItem(key));
  localStorage.removeItem(key);
}

export async function showStart(signal) {
  pasted.value = sessionStorage.getItem(PASTED_KEY) ?? "";
  pasted.focus();
  await listDocuments(signal);
}

async function listDocuments(signal) {
  const documents = await ask("documents", { signal });
  byId("recent").hidden = !documents.length;
  const items = documents.map(({ id, name }) =>
    element("li", { className: "heading" }, element("a", { href: `#${id}` }, name), button("Remove", () => remove(id, name))),
  );
  byId("documents").replaceChildren(...items);
}

async function remove(id, name) {
  if (!confirm(`Remove ${name}, with its drafts? What was learned from it stays.`)) return;
  await send("DELETE", `documents/${id}`);
  eraseDocument(id);
  await listDocuments();
}

async function add(name, content) {
  unsay("fault");
  const { id } = await send("POST", query("documents", { name }), { body: content });
  location.hash = id;
}

pasted.oninput = () => sessionStorage.setItem(PASTED_KEY, pasted.value);
onClick(byId("translate"), async () => {
  const text = pasted.value;
  if (!text.trim()) return pasted.focus();
  const opening = text.match(/[\p{L}\p{N}]+/gu)?.slice(0, 5).join(" ").slice(0, 60);
  await add(`${opening || "text"}.txt`, new Blob([text]));
  pasted.value = "";
  sessionStorage.removeItem(PASTED_KEY);
});
onFileChosen(byId("open"), byId("file"), (file) => add(file.name, file));
