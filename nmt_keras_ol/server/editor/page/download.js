// The download is of the very revision on the screen. It waits for outdated suggestions to be made
// anew, and whatever is still open is told first.

import { query, save } from "./api.js";
import { onClick, reporting } from "./controls.js";
import { byId, counted, element, on } from "./dom.js";
import { whenSaved } from "./queue.js";
import { startReview } from "./review.js";
import { passes } from "./selection.js";
import { findDoubts, path, recheck, segments, store, sync } from "./store.js";
import { pause, resume, suggest, wantsSuggestion } from "./suggestions.js";

const BATCH = 8;
const BACKLOG_PAUSE_MS = 1000;
const dialog = byId("download-dialog");
let controller;
let isWaiting = true; // For suggestions. The translator may choose not to.

const inState = (wanted) => (each) => each.state === wanted;
const isEmptied = ({ state, text }) => state === "changed" && !text.trim();
const OPEN = [
  [inState("untranslated"), "untranslated, and left as in the file"],
  [isEmptied, "emptied, and so untranslated in the file"],
  [inState("outdated"), "with no current suggestion, and left as in the file"],
  [inState("suggested"), "suggested by the machine, and not read"],
  [inState("draft"), "in draft"],
  [(each) => each.state === "changed" && !isEmptied(each), "changed since being confirmed"],
  [(each) => passes(each, "warnings"), "with warnings"],
  [({ problems }) => problems.some(({ kind }) => kind === "misfit"), "with tags that the file will have in other places"],
  [(each) => passes(each, "variants"), "with a source that is translated in two ways"],
  [(each) => passes(each, "terms"), "confirmed, but against a term"],
];

// A revision may also change for what no file shows, such as the frozen model's translation.
const screen = () => JSON.stringify(segments().map(({ number, text, state }) => [number, text, state]));

function stillOpen() {
  const all = segments();
  const found = OPEN.map(([isSo, fate]) => [all.filter(isSo).length, fate]);
  return found.filter(([count]) => count).map(([count, fate]) => `${counted(count, "segment")} ${fate}`);
}

// `share` is how far a long wait is.
function showBusy(message, share = null) {
  byId("download-progress").textContent = message;
  byId("download-share").hidden = share === null;
  byId("download-share").value = share ?? 0;
  byId("stop-waiting").hidden = share === null || !isWaiting;
  for (const id of ["download-report", "translate-rest", "review-first", "download-anyway"]) byId(id).hidden = true;
}

function showReport() {
  const wasBusy = byId("download-report").hidden;
  if (wasBusy) showBusy("");
  byId("unfinished").replaceChildren(...stillOpen().map((text) => element("li", {}, text)));
  byId("drafts-kept").hidden = !store.takesDrafts;
  byId("drafts-left-out").hidden = store.takesDrafts;
  byId("translate-rest").hidden = !store.takesDrafts || !segments().some(wantsSuggestion);
  for (const id of ["download-report", "review-first", "download-anyway"]) byId(id).hidden = false;
  if (wasBusy) byId("download-anyway").focus();
}

// Until none is wanted. If the profile learns meanwhile, that starts anew.
async function translate(isWanted, activity, signal) {
  const wanted = () => (store.takesDrafts && isWaiting ? segments().filter(isWanted) : []);
  const hasSuggestions = () => wanted().length || segments().some(inState("suggested"));
  let [mostBacklog, most] = [0, 0];
  while (isWaiting && store.takesDrafts && hasSuggestions() && (store.backlog || wanted().length)) {
    if (store.backlog) {
      mostBacklog = Math.max(mostBacklog, store.backlog);
      showBusy(`The model is learning again: ${counted(store.backlog, "pair")} left.`, 1 - store.backlog / mostBacklog);
      await new Promise((resolve) => setTimeout(resolve, BACKLOG_PAUSE_MS));
      await sync(signal);
    } else {
      const left = wanted();
      most = Math.max(most, left.length);
      const done = most - left.length;
      showBusy(`${activity}: ${done} of ${counted(most, "segment")}. What is done stays if you cancel.`, done / most);
      await suggest(left.slice(0, BATCH), signal);
    }
  }
}

async function settle() {
  const { signal } = controller;
  do {
    showBusy("Saving…");
    await Promise.all([whenSaved(), pause()]);
    await sync(signal);
    await translate(inState("outdated"), "Bringing the suggestions up to date", signal);
    showBusy("Checking…");
    await Promise.all([recheck(signal), findDoubts(signal)]);
  } while (isOutdated());
  showReport();
}

const isOutdated = () => isWaiting && store.takesDrafts && segments().some(inState("outdated"));

async function write() {
  const { signal } = controller;
  const [seen, { revision, knowledge }] = [screen(), store];
  showBusy("Writing the file…");
  try {
    await save(query(path("file"), { revision, knowledge }), store.name.replace(/\.pot$/i, ".po"), signal);
  } catch (error) {
    if (error.status !== 409) throw error;
    await settle();
    if (screen() === seen) return write();
    byId("download-progress").textContent = "The document has just changed elsewhere. The page now shows that change.";
    return;
  }
  dialog.close();
}

async function translateTheRest() {
  isWaiting = true;
  await translate(wantsSuggestion, "Translating", controller.signal);
  await settle();
}

// A fault would be hidden behind the dialog.
const closingOnFault = (step) => () =>
  step().catch((error) => {
    if (error.name !== "AbortError") dialog.close();
    throw error;
  });

export const download = reporting(closingOnFault(async () => {
  if (dialog.open) return;
  [controller, isWaiting] = [new AbortController(), true];
  dialog.showModal();
  await settle();
  if (!stillOpen().length) await write();
}));

const isReporting = () => dialog.open && !byId("download-report").hidden;

byId("download").onclick = (event) => event.detail < 2 && download();
onClick(byId("download-anyway"), closingOnFault(write));
onClick(byId("translate-rest"), closingOnFault(translateTheRest));
onClick(byId("stop-waiting"), () => {
  isWaiting = false;
  showBusy("Stopping…");
});
onClick(byId("review-first"), () => {
  dialog.close();
  return startReview();
});
dialog.onclose = () => {
  if (dialog.open) return; // It was opened again before this event came.
  controller.abort();
  resume();
};
on("segments", () => isReporting() && showReport());
on("outdated", reporting(closingOnFault(async () => isReporting() && (isOutdated() ? settle() : showReport()))));
