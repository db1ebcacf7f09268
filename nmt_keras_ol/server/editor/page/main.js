// Which screen the address asks for, and the header.

import { ask, connection } from "./api.js";
import { watchLearning } from "./catching_up.js";
import { latest, reporting } from "./controls.js";
import { byId, counted, element, on } from "./dom.js";
import { closeDocument, openDocument } from "./editor.js";
import "./history.js";
import { showPanel } from "./panels.js";
import { goTo, listProfiles, profile } from "./profiles.js";
import { edits, startQueue } from "./queue.js";
import { showStart } from "./start.js";
import { revisionOf, store } from "./store.js";
import "./terms.js";

const route = latest(async (signal) => {
  const wanted = location.hash.slice(1);
  closeDocument();
  watchLearning();
  byId("start").hidden = Boolean(wanted);
  byId("segment-tab").hidden = !wanted;
  showPanel(wanted ? "segment" : "history");
  await (wanted ? openDocument(wanted, signal) : showStart(signal));
  document.title = [store.name, profile.name, "nmt-keras-ol"].filter(Boolean).join(" · ");
});

function showConnection() {
  const { trouble, slow } = connection;
  const kept = edits.length ? ` ${counted(edits.length, "edit")} kept in this browser.` : "";
  let [state, text] = edits.length ? ["saving", "Saving…"] : ["saved", "All saved"];
  if (slow) [state, text] = ["waiting", `Waiting for the server…${kept}`];
  if (trouble) [state, text] = ["trouble", `${trouble}. Trying again.${kept}`];
  byId("connection").className = state;
  if (byId("connection").textContent !== text) byId("connection").textContent = text;
}

// A server may have several pairs of languages, each with its own profiles and address.
async function listPairs() {
  const [pairs, chooser] = [await ask("pairs"), byId("pair")];
  const own = pairs.find(({ current }) => current).name;
  chooser.replaceChildren(...pairs.map(({ name }) => element("option", { value: name }, name)));
  chooser.value = own;
  [chooser.hidden, byId("languages").hidden] = [pairs.length < 2, pairs.length > 1];
  chooser.onchange = () => {
    const wanted = chooser.value;
    chooser.value = own;
    goTo(profile.name, `/pair/${encodeURIComponent(wanted)}/`);
  };
}

async function start() {
  startQueue(revisionOf);
  const { profile: name, languages } = await ask("status");
  profile.name = name;
  byId("languages").textContent = languages.join(" → ");
  byId("target").lang = languages[1].replace("_", "-");
  byId("columns").hidden = false;
  listProfiles();
  reporting(listPairs)();
  addEventListener("hashchange", route);
  await route();
}

byId("key-form").onsubmit = () => {
  localStorage.apiKey = byId("key").value.replace(/[^!-~]/g, ""); // Only these fit in a header.
};
byId("help").onclick = () => byId("help-dialog").showModal();
for (const closer of document.querySelectorAll("dialog .close")) closer.onclick = () => closer.closest("dialog").close();
on("connection", showConnection);
reporting(start)();
