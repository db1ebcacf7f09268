// The download is of the very revision on the screen. Whatever is unfinished is told first.

import { save } from "./api.js";
import { onClick, reporting } from "./controls.js";
import { byId, counted, element, on } from "./dom.js";
import { hasWarnings, setFilter } from "./filter.js";
import { whenSaved } from "./queue.js";
import { isUntouched, path, recheck, segments, store, sync } from "./store.js";
import { isFresh, pause, resume, suggest } from "./suggestions.js";

const BATCH = 8;
const dialog = byId("download-dialog");
let controller;

const FATES = {
  untranslated: "untranslated, and left as in the file",
  suggested: "suggested by the machine, and not read",
  draft: "in draft",
  changed: "changed since being confirmed",
};

const toTranslate = () => segments().filter((each) => isUntouched(each) && each.source && !isFresh(each));

// A revision may also change for what no file shows, such as the frozen model's translation.
const screen = () => JSON.stringify(segments().map(({ number, text, state }) => [number, text, state]));

function unfinished() {
  const all = segments();
  const found = Object.entries(FATES).map(([state, fate]) => [all.filter((each) => each.state === state).length, fate]);
  found.push([all.filter(hasWarnings).length, "with warnings"]);
  return found.filter(([count]) => count).map(([count, fate]) => `${counted(count, "segment")} ${fate}`);
}

function show(progress = "") {
  const isBusy = Boolean(progress);
  const hasUntranslated = segments().some((each) => each.state === "untranslated" && isUntouched(each));
  byId("download-progress").textContent = progress;
  byId("download-report").hidden = isBusy;
  byId("unfinished").replaceChildren(...unfinished().map((text) => element("li", {}, text)));
  byId("drafts-kept").hidden = !store.takesDrafts;
  byId("drafts-left-out").hidden = store.takesDrafts;
  byId("translate-rest").hidden = isBusy || !hasUntranslated || !store.takesDrafts;
  byId("show-warnings").hidden = isBusy || !segments().some(hasWarnings);
  byId("download-anyway").hidden = isBusy;
}

async function settle(signal) {
  show("Saving and checking…");
  await Promise.all([whenSaved(), pause()]);
  await sync(signal);
  await recheck(signal);
  show();
}

async function write() {
  const { signal } = controller;
  const seen = screen();
  show("Writing the file…");
  try {
    await save(`${path("file")}?revision=${store.revision}`, store.name.replace(/\.pot$/i, ".po"), signal);
  } catch (error) {
    if (error.status !== 409) throw error;
    await settle(signal);
    if (screen() === seen) return write();
    byId("download-progress").textContent = "The document has just changed elsewhere. The page now shows that change.";
    return;
  }
  dialog.close();
}

async function translateTheRest() {
  const { signal } = controller;
  const left = toTranslate();
  for (let done = 0; done < left.length; done += BATCH) {
    show(`Translating: ${done} of ${counted(left.length, "segment")}. What is done stays if you cancel.`);
    await suggest(left.slice(done, done + BATCH), signal);
  }
  await settle(signal);
}

// A fault would be hidden behind the dialog.
const closingOnFault = (step) => () =>
  step().catch((error) => {
    if (error.name !== "AbortError") dialog.close();
    throw error;
  });

const start = reporting(closingOnFault(async () => {
  controller = new AbortController();
  dialog.showModal();
  await settle(controller.signal);
  if (unfinished().length) byId("download-anyway").focus();
  else await write();
}));

byId("download").onclick = (event) => event.detail < 2 && !dialog.open && start();
onClick(byId("download-anyway"), closingOnFault(write));
onClick(byId("translate-rest"), closingOnFault(translateTheRest));
onClick(byId("show-warnings"), () => {
  dialog.close();
  setFilter("warnings");
});
dialog.onclose = () => {
  if (dialog.open) return; // It was opened again before this event came.
  controller.abort();
  resume();
};
on("segments", () => dialog.open && !byId("download-report").hidden && show());
