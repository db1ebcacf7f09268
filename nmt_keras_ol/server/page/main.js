// The start screen, and which screen the address asks for.

import { ask } from "./api.js";
import { byId, element, linkButton, onFileChosen, reporting, say } from "./dom.js";
import { closeDocument, openDocument, reloadDocument } from "./editor.js";
import { refreshHistory } from "./history.js";

const pastedKey = `pasted${location.pathname}`;

async function route() {
  say();
  const { profile, languages } = await refreshHistory();
  byId("key-form").hidden = true;
  byId("columns").hidden = false;
  byId("profile").value = profile;
  byId("languages").textContent = languages.join(" → ");
  const wanted = location.hash.slice(1);
  closeDocument();
  byId("start").hidden = Boolean(wanted);
  await (wanted ? openDocument(wanted) : showStart());
}

async function showStart() {
  byId("pasted").value = localStorage.getItem(pastedKey) ?? "";
  byId("pasted").focus();
  const documents = await ask("GET", "documents");
  byId("recent").hidden = !documents.length;
  byId("documents").replaceChildren(
    ...documents.map(({ id, name }) =>
      element("li", {}, element("a", { href: `#${id}` }, name), linkButton("Remove", () => remove(id, name))),
    ),
  );
}

async function remove(id, name) {
  if (!confirm(`Remove ${name}? What was learned from it stays.`)) return;
  await ask("DELETE", `documents/${id}`);
  await showStart();
}

async function add(name, content) {
  const { id } = await ask("POST", `documents?${new URLSearchParams({ name })}`, content);
  location.hash = id;
}

byId("pasted").oninput = reporting(({ target }) => localStorage.setItem(pastedKey, target.value));
byId("translate").onclick = reporting(async () => {
  const text = byId("pasted").value;
  const opening = text.match(/[\p{L}\p{N}]+/gu)?.slice(0, 5).join(" ").slice(0, 60);
  await add(`${opening || "text"}.txt`, new Blob([text]));
  localStorage.removeItem(pastedKey);
});
onFileChosen(byId("open"), byId("file"), (file) => add(file.name, file));
byId("profile-form").onsubmit = (event) => {
  event.preventDefault();
  const name = byId("profile").value.trim().replace(/[^\p{L}\p{N}_.-]+/gu, "-").replace(/^[.-]+/, "");
  location.href = name && name !== "default" ? `/p/${encodeURIComponent(name)}/` : "/";
};
byId("key-form").onsubmit = reporting((event) => {
  event.preventDefault();
  localStorage.apiKey = byId("key").value.replace(/[^!-~]/g, ""); // Only these fit in a header.
  return route();
});
addEventListener("hashchange", reporting(route));
addEventListener("learnedchange", reporting(reloadDocument));
reporting(route)();
