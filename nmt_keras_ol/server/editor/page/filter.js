// Which segments are shown, by state and by text, and replacing text in them.

import { activate, moveBy, type } from "./actions.js";
import { onClick, say } from "./controls.js";
import { byId, counted, emit, on } from "./dom.js";
import { escaped, markSpans, overlap, spansOf } from "./marks.js";
import { undo } from "./steps.js";
import { activeSegment, segment, segments, store } from "./store.js";

const LETTER = String.raw`[\p{L}\p{M}\p{N}]`;
const FIND_PAUSE_MS = 150;
let pattern = null;
let timer;

export const hasWarnings = (each) => each.problems.length > 0 || each.displaced.some((text) => text !== each.text);

export function passes(each, filter) {
  if (filter === "unconfirmed") return !["confirmed", "locked"].includes(each.state);
  if (filter === "warnings") return hasWarnings(each);
  return filter === "all" || each.state === filter;
}

// A tag or a placeholder is found whole or not at all, so that replacing never breaks one.
export function hits(text, marks) {
  const found = pattern ? spansOf(text, pattern, "hit") : [];
  const chips = found.length ? markSpans(text, marks) : [];
  const cuts = (hit, chip) => overlap(hit, chip) && (chip.start < hit.start || hit.end < chip.end);
  return found.filter((hit) => !chips.some((chip) => cuts(hit, chip)));
}

function readPattern() {
  clearTimeout(timer);
  const text = escaped(byId("find").value).replace(/['’]/g, "['’]").replace(/\s/g, "\\s");
  const source = byId("whole-words").checked ? `(?<!${LETTER})${text}(?!${LETTER})` : text;
  pattern = text ? new RegExp(source, byId("match-case").checked ? "gu" : "giu") : null;
}

// Only when asked: a row never vanishes while it is being worked on.
export function applyFilter() {
  readPattern();
  const hasText = ({ source, text, marks }) => !pattern || hits(source, marks).length || hits(text, marks).length;
  const filter = byId("filter").value;
  store.shown = segments().filter((each) => passes(each, filter) && hasText(each)).map((each) => each.number);
  byId("found").textContent = store.shown.length < store.order.length ? counted(store.shown.length, "segment") : "";
  emit("filtered");
  if (store.active !== null && !store.shown.includes(store.active)) {
    activate(store.shown.find((number) => segment(number).state !== "locked"), { focus: false });
  }
}

export function setFilter(filter) {
  byId("filter").value = filter;
  byId("find").value = "";
  applyFilter();
}

function replaceIn(wanted) {
  const [texts, replacement] = [new Map(), byId("replacement").value];
  for (const { number, state, text, marks } of wanted) {
    const found = state === "locked" ? [] : hits(text, marks);
    const replaced = found.reduceRight((rest, hit) => rest.slice(0, hit.start) + replacement + rest.slice(hit.end), text);
    if (replaced.length > byId("target").maxLength) throw new Error("That would make a segment too long");
    if (replaced !== text) texts.set(number, replaced);
  }
  if (texts.size) type(texts);
  return texts.size;
}

function replaceAll() {
  applyFilter();
  const count = replaceIn(store.shown.map(segment));
  const message = count ? `Replaced in ${counted(count, "segment")}, to be confirmed again.` : "No translation has that text.";
  say(message, { topic: "replaced", actions: count ? { Undo: undo } : {} });
}

byId("filter").onchange = byId("match-case").onchange = byId("whole-words").onchange = applyFilter;
byId("find").oninput = () => {
  clearTimeout(timer);
  timer = setTimeout(applyFilter, FIND_PAUSE_MS);
};
byId("find").onkeydown = (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  applyFilter();
  activate(store.active);
};
onClick(byId("replace-all"), replaceAll);
byId("replace").onclick = () => {
  readPattern();
  if (store.shown.includes(store.active)) replaceIn([activeSegment()]);
  moveBy(1);
};

on("recut", () => {
  const joined = activeSegment()?.is_joined ? activeSegment() : null;
  const left = store.active;
  if (joined) store.active = segments().findLast((each) => each.position < joined.position).number;
  applyFilter();
  if (store.active !== null) emit("activated", { left, focus: false });
});
// Ctrl+Z or a notice may lead to a segment that the filter hides.
on("activated", ({ focus }) => {
  if (store.shown.includes(store.active)) return;
  setFilter("all");
  activate(store.active, { focus });
});
