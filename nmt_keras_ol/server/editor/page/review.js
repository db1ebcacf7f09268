// The review before delivery: only the segments that need a look, with a count of each kind.

import { activate } from "./actions.js";
import { latest, onClick, say } from "./controls.js";
import { byId, on } from "./dom.js";
import { applyFilter, setFilter } from "./filter.js";
import { whenSaved } from "./queue.js";
import { isReviewing, nextToDo, passes, review } from "./selection.js";
import { activeSegment, findDoubts, recheck, segments, setDoubts, store } from "./store.js";

const bar = byId("review-bar");
const kinds = [...bar.querySelectorAll("button[value]")];

const sayAllIsDone = () => say("Nothing needs a look. Ctrl+S downloads the file.", { topic: "review" });

export const startReview = latest(async (signal) => {
  const { id } = store;
  byId("review").ariaBusy = "true";
  try {
    await whenSaved();
    if (id === store.id) await Promise.all([recheck(signal), findDoubts(signal)]);
  } finally {
    byId("review").ariaBusy = null;
  }
  if (id !== store.id) return;
  if (segments().some((each) => passes(each, "review"))) return showKind("review");
  if (isReviewing()) setFilter("all");
  activate(store.active);
  sayAllIsDone();
});

function showKind(kind) {
  review.kind = kind;
  setFilter("review");
  activate(store.shown[0]);
}

// `step` is 1 or -1.
export function goToNextLook(step) {
  if (!isReviewing()) return startReview();
  const next = nextToDo(step);
  if (next !== null || passes(activeSegment(), review.kind)) return activate(next ?? store.active);
  return startReview();
}

// Mending one segment may settle another, or contradict it. No row leaves the list meanwhile.
const renew = latest(async (signal) => {
  if (!store.id) return;
  if (!isReviewing()) return setDoubts([]);
  const hasRepeats = segments().some(({ problems }) => problems.some(({ kind }) => kind === "consistency"));
  await Promise.all([findDoubts(signal), hasRepeats && recheck(signal)]);
});

function showNewcomers(numbers) {
  if (!isReviewing() || !numbers.some((number) => !store.shown.includes(number))) return;
  const shown = new Set(store.shown);
  if (byId("find").value || segments().every((each) => shown.has(each.number) || !passes(each, review.kind))) return;
  applyFilter(store.shown);
}

for (const each of kinds) onClick(each, () => showKind(each.value));
onClick(byId("review"), startReview);
onClick(byId("next-look"), () => goToNextLook(1));
onClick(byId("end-review"), () => {
  setFilter("all");
  activate(store.active);
});
on("review wanted", startReview);
on("learned", renew);
on("segments", showNewcomers);
on("filtered", () => {
  bar.hidden = !isReviewing();
  for (const each of kinds) each.ariaPressed = each.value === review.kind;
});
