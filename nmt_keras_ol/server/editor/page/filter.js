// Which segments are shown, by state and by text, and replacing text in them.

import { activate, moveBy, type } from "./actions.js";
import { onClick, say } from "./controls.js";
import { byId, counted, emit, on } from "./dom.js";
import { escaped, markSpans, overlap, spansOf } from "./marks.js";
import { chosen, isReviewing, passes } from "./selection.js";
import { activeSegment, segment, segments, store } from "./store.js";

const LETTER = String.raw`[\p{L}\p{M}\p{N}]`;
const FIND_PAUSE_MS = 150;
let pattern = null;
let timer;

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

// Only when asked: a row never vanishes while it is being worked on. Those in `kept` stay shown.
export function applyFilter(kept = []) {
  readPattern();
  const hasText = ({ source, text, marks }) => !pattern || hits(source, marks).length || hits(text, marks).length;
  const [choice, staying] = [chosen(), new Set(kept)];
  const isShown = (each) => staying.has(each.number) || (passes(each, choice) && hasText(each));
  store.shown = segments().filter(isShown).map((each) => each.number);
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

// "Chat" becomes "Lapin", unless the translator asked for that very capital inside a sentence.
function withCapitalsOf(text, { start, end }, replacement) {
  const [found, asked] = [text.slice(start, end), byId("find").value];
  if (byId("match-case").checked || !/^\p{Lu}/u.test(found)) return replacement;
  const isInCapitals = (some) => /\p{Lu}.*\p{Lu}/u.test(some) && !/\p{Ll}/u.test(some);
  if (isInCapitals(found) && !isInCapitals(asked)) return replacement.toUpperCase();
  const startsASentence = /(^|[.!?…]\s)[^\p{L}\p{N}]*$/u.test(text.slice(0, start).replace(/<[^<>]*>/g, ""));
  if (!startsASentence && /^\p{Lu}/u.test(asked)) return replacement;
  return replacement.replace(/^./u, (first) => first.toUpperCase());
}

// Returns the new texts, by number.
function replaceIn(wanted) {
  const [texts, replacement] = [new Map(), byId("replacement").value];
  for (const { number, state, text, marks } of wanted) {
    const found = state === "locked" ? [] : hits(text, marks);
    const replace = (rest, hit) => rest.slice(0, hit.start) + withCapitalsOf(text, hit, replacement) + rest.slice(hit.end);
    const replaced = found.reduceRight(replace, text);
    if (replaced.length > byId("target").maxLength) throw new Error("That would make a segment too long");
    if (replaced !== text) texts.set(number, replaced);
  }
  if (texts.size) type(texts);
  return texts;
}

function replaceAll() {
  applyFilter();
  const before = store.shown.map(segment);
  const texts = replaceIn(before);
  const outdated = segments().filter(({ state }) => state === "outdated").length;
  const message = [
    texts.size ? `Replaced in ${counted(texts.size, "segment")}, to be confirmed again.` : "No translation has that text.",
    outdated ? `The suggestions of ${counted(outdated, "segment")} are still being made anew, and were not searched.` : "",
  ];
  const Undo = () => takeBack(before.filter(({ number }) => texts.has(number)), texts);
  say(message.join(" ").trim(), { topic: "replaced", actions: texts.size ? { Undo } : {} });
}

// Just that replacement, whatever has been done since. It is a step of its own.
function takeBack(before, texts) {
  const isAsItWasLeft = ({ number }) => !segment(number).is_joined && segment(number).typed === texts.get(number);
  const same = before.filter(isAsItWasLeft);
  if (same.length) type(new Map(same.map(({ number, typed }) => [number, typed])));
  const others = before.length - same.length;
  if (others) say(`Left as they are, since they have changed again: ${counted(others, "segment")}.`, { topic: "replaced" });
}

byId("match-case").onchange = byId("whole-words").onchange = () => applyFilter();
byId("filter").onchange = () => (isReviewing() ? emit("review wanted") : applyFilter());
byId("find").oninput = () => {
  clearTimeout(timer);
  timer = setTimeout(() => applyFilter(), FIND_PAUSE_MS);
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
  applyFilter([...store.shown, store.active]);
  if (store.active !== null) emit("activated", { left, focus: false });
});
// Ctrl+Z or a notice may lead to a segment that the filter hides.
on("activated", ({ focus }) => {
  if (store.shown.includes(store.active)) return;
  setFilter("all");
  activate(store.active, { focus });
});
