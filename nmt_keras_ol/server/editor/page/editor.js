// Opens a document, and keeps it in step with the server.

import { activate } from "./actions.js";
import { ask, send } from "./api.js";
import { latest, reporting, unsayOffers } from "./controls.js";
import { byId, emit, on } from "./dom.js";
import { setFilter } from "./filter.js";
import "./hints.js";
import "./keys.js";
import "./progress.js";
import { whenSaved } from "./queue.js";
import { forgetSteps } from "./steps.js";
import { activeSegment, edit, load, profileChanged, recheck, segment, segments, store, sync, unload } from "./store.js";

const POLL_MS = 2000;
let isSyncing = false;

const checkAll = latest((signal) => store.id && recheck(signal));

export async function openDocument(id, signal) {
  await whenSaved(); // The answer to an edit that was sent with no document open has no segments.
  await joinRemembered(id);
  load(id, await ask(`documents/${encodeURIComponent(id)}`, { signal }));
  forgetSteps();
  byId("name").textContent = store.name;
  byId("left-out").textContent = store.notices.join(". ");
  byId("left-out").hidden = !store.notices.length;
  byId("effort").hidden = true;
  byId("editor").hidden = false;
  emit("opened");
  setFilter("all");
  adoptOldDrafts();
  const open = segments().filter((each) => each.state !== "locked");
  const last = open.find((each) => `${each.number}` === localStorage.getItem(`active/${id}`));
  activate((last ?? open.find((each) => each.state !== "confirmed") ?? open[0])?.number);
  checkAll();
}

// Sentences that the memory has as one unit. Work can go on without that.
const joinRemembered = (id) => send("POST", `documents/${encodeURIComponent(id)}/remembered-joins`).catch(() => {});

export function closeDocument() {
  byId("download-dialog").close();
  byId("editor").hidden = true;
  unsayOffers();
  unload();
  emit("closed");
}

// Release 0.2.0 kept drafts in the browser alone.
function adoptOldDrafts() {
  const prefix = `draft/${store.id}/`;
  for (const key of Object.keys(localStorage).filter((each) => each.startsWith(prefix))) {
    const number = Number(key.slice(prefix.length));
    if (segment(number) && segment(number).state !== "locked") {
      edit([{ action: "type", number, text: localStorage.getItem(key) }]);
    }
    localStorage.removeItem(key);
  }
}

// Another tab, or an undo in the history, may have changed any segment.
const poll = reporting(async () => {
  if (!store.id || isSyncing || document.hidden) return;
  isSyncing = true;
  await sync().finally(() => (isSyncing = false));
});

setInterval(poll, POLL_MS);
for (const name of ["focus", "visibilitychange", "storage"]) addEventListener(name, poll);
on("imported", reporting(async () => {
  await whenSaved();
  if (store.id) await joinRemembered(store.id);
  await profileChanged();
}));
on("terms changed", checkAll);
on("activated", ({ left }) => {
  localStorage.setItem(`active/${store.id}`, store.active);
  // This warning is about another segment, which may have been mended since.
  if (left !== store.active && activeSegment().problems.some(({ kind }) => kind === "consistency")) checkAll();
});
