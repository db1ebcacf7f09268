// The start screen: paste text, open a file or a revision, or go on with a document.

import { ask, query, send } from "./api.js";
import { button, onClick, onFileChosen, unsay } from "./controls.js";
import { byId, counted, element } from "./dom.js";
import { eraseDocument } from "./erasing.js";
import { whenSaved } from "./queue.js";
import { store } from "./store.js";

// It goes with its tab, since deleting a client in another browser cannot reach this one.
const PASTED_KEY = `pasted${location.pathname}`;
const pasted = byId("pasted");
let revised = null; // The document for which a revision is being chosen

const dated = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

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
  byId("documents").replaceChildren(...documents.map(item));
}

function item({ id, name, added, is_a_revision, confirmed, segments }) {
  const progress = `${confirmed.toLocaleString("en")} of ${counted(segments, "segment")} confirmed`;
  const about = [is_a_revision && "Revision", added && dated(added), progress];
  return element(
    "li",
    { className: "heading" },
    element("a", { href: `#${id}` }, name),
    element("span", { className: "quiet" }, about.filter(Boolean).join(" · ")),
    button("Open a revision…", () => chooseRevision(id)),
    button("Remove", () => remove(id, name)),
  );
}

function chooseRevision(id) {
  revised = id;
  byId("revision-file").click();
}

async function remove(id, name) {
  if (!confirm(`Remove ${name}, with its drafts? What was learned from it stays.`)) return;
  await send("DELETE", `documents/${id}`);
  eraseDocument(id);
  await listDocuments();
}

// `earlier` is the document that it revises, if the translator has said.
async function add(name, content, earlier = null) {
  unsay("fault");
  const { id } = await send("POST", query("documents", { name }), { body: content });
  await whenSaved();
  earlier ??= await agreedEarlier(await ask(`documents/${id}/earlier`));
  if (earlier) await ask(`documents/${id}/earlier`, { body: { id: earlier } });
  location.hash = id;
}

async function agreedEarlier(likely) {
  if (!likely) return null;
  const { id, name, added, share } = likely;
  const dialog = byId("revision-dialog");
  byId("resemblance").textContent = `${share}% of its segments are in ${name}${added ? `, opened ${dated(added)}` : ""}.`;
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => (dialog.onclose = resolve));
  return dialog.returnValue === "revision" ? id : null;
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
onFileChosen(byId("open-revision"), byId("revision-file"), (file) => add(file.name, file, store.id ?? revised));
