// The open document. What is shown of a segment is always what the server last said of it, with the
// queue's edits applied. Nothing else holds a segment's text or state.

import { ask } from "./api.js";
import { emit, on } from "./dom.js";
import { edits, enqueue, isOwn } from "./queue.js";

export const STATES = {
  untranslated: "Untranslated",
  outdated: "Updating…",
  suggested: "Suggested",
  draft: "Draft",
  changed: "Changed",
  confirmed: "Confirmed",
  locked: "Locked",
};
const isTeaching = (some = edits) => some.some(({ action }) => ["confirm", "accept", "undo"].includes(action));

// `order` has the numbers of all segments, `shown` those that pass the filter. `knowledge` is the
// version of what the profile knows, and `isTeaching` says that the queue is about to change that.
export const store = { id: null, name: "", revision: 0, knowledge: 0, isTeaching: false, order: [], shown: [], active: null };
let stored = new Map();
let views = new Map();
let places = new Map();
let doubts = new Map(); // What the last review found in confirmed segments, with the text it was of

export const ownText = ({ typed, confirmed_text, given }) => typed ?? confirmed_text ?? (given || null);
export const isUntouched = (each) => each.state !== "locked" && ownText(each) === null;
export const tidied = (text) => text.normalize().trim();

// A suggestion is withheld from the moment that its profile knows something else.
export function segment(number) {
  const view = views.get(number);
  if (!view || view.knowledge === null || (view.knowledge >= store.knowledge && !store.isTeaching)) return view;
  const blank = isUntouched(view) ? { state: "outdated", text: "", problems: [] } : {};
  return (view.withheld ??= { ...view, suggestion: null, provenance: null, ...blank });
}

export const segments = () => store.order.map(segment);
export const joinedSegments = () => [...views.values()].filter((each) => each.is_joined);
export const activeSegment = () => segment(store.active);
export const labelOf = (number) => places.get(number) + 1;
export const following = (number) => segment(store.order[labelOf(number)]);
export const revisionOf = (id) => (id === store.id ? store.revision : Number.MAX_SAFE_INTEGER);
export const path = (...parts) => ["documents", encodeURIComponent(store.id), ...parts].join("/");

export function load(id, { segments, joined, takes_drafts, takes_line_breaks, ...about }) {
  Object.assign(store, about, { id, takesDrafts: takes_drafts, takesLineBreaks: takes_line_breaks });
  Object.assign(store, { active: null, isTeaching: isTeaching() });
  stored = new Map([...segments, ...joined].map((each) => [each.number, { ...each, problems: [] }]));
  [views, doubts] = [new Map(), new Map()];
  updateViews(stored.keys());
  updateOrder();
}

export const unload = () => load(null, { name: "", revision: 0, segments: [], joined: [] });

// Each is { action, number, text }. A split or a join has a `second` too, and what both will become.
export function edit(changes) {
  const withBase = (each) => ({ ...each, base: segment(each.number)?.typed ?? null });
  enqueue(changes.map((each) => ({ ...withBase(each), second: each.second && withBase(each.second), document: store.id })));
  for (const { action, number } of changes) if (action === "accept") doubts.delete(number);
  refresh(changes.flatMap(numbersIn));
}

// Asks for something that answers with the document's changes, and takes those in.
export async function exchange(route, options) {
  const { id, revision } = store;
  const answer = await ask(`${path(route)}?since=${revision}`, options);
  if (id === store.id) takeIn(answer);
}

export const sync = (signal) => exchange("changes", { signal });

// After a change to the profile that did not go through the queue
export const profileChanged = () => (store.id ? sync() : emit("learned"));

export async function recheck(signal) {
  const { id } = store;
  const { revision, checks } = await ask(path("checks"), { signal });
  if (id !== store.id) return;
  const found = new Map(checks.map(({ number, problems }) => [number, problems]));
  const outdated = [...stored.values()].filter(
    (each) => each.revision <= revision && (each.problems.length || found.has(each.number)),
  );
  for (const each of outdated) each.problems = found.get(each.number) ?? [];
  refresh(outdated.map((each) => each.number));
}

export async function findDoubts(signal) {
  const { id } = store;
  const { checks } = await ask(path("doubts"), { signal });
  if (id !== store.id) return;
  setDoubts(checks.filter(({ number }) => segment(number)?.isWaiting === false));
}

export function setDoubts(checks) {
  const before = [...doubts.keys()];
  doubts = new Map(checks.map(({ number, problems }) => [number, { problems, text: segment(number).text }]));
  refresh([...before, ...doubts.keys()]);
}

// Answers may overtake each other, so only a segment's higher revision counts.
function takeIn({ revision = 0, segments = [], checks = [], knowledge = -1, terms, backlog }, settled = []) {
  const problems = new Map(checks.map((check) => [check.number, check.problems]));
  const newer = segments.filter((each) => each.revision > (stored.get(each.number)?.revision ?? -1));
  const before = new Map(newer.map(({ number }) => [number, segment(number)]));
  for (const each of newer) stored.set(each.number, { ...each, problems: problems.get(each.number) ?? [] });
  store.revision = Math.max(store.revision, revision);
  const hasLearned = knowledge > store.knowledge;
  const hasOtherTerms = hasLearned && terms !== store.terms;
  if (knowledge >= store.knowledge) Object.assign(store, { knowledge, backlog });
  if (hasOtherTerms) store.terms = terms;
  refresh([...before.keys(), ...settled], hasLearned);
  for (const [number, old] of before) {
    const { typed, writer, source } = segment(number);
    if (old?.source === source && old.typed !== typed && !isOwn(writer)) emit("changed elsewhere", old);
  }
  if (hasLearned) emit("learned");
  if (hasOtherTerms) emit("terms changed");
}

function refresh(changed, hasLearned = false) {
  const numbers = [...new Set(changed)];
  const wasTeaching = store.isTeaching;
  store.isTeaching = isTeaching();
  if (updateViews(numbers)) {
    updateOrder();
    emit("recut");
  }
  if (numbers.length) emit("segments", numbers);
  if (hasLearned || wasTeaching !== store.isTeaching) emit("outdated");
}

const numbersIn = ({ number, second }) => (second ? [number, second.number] : [number]);

// True if a segment has come or gone.
function updateViews(numbers) {
  const waiting = new Map();
  for (const each of edits.filter(({ document }) => document === store.id)) {
    for (const number of numbersIn(each)) waiting.get(number)?.push(each) ?? waiting.set(number, [each]);
  }
  let isRecut = false;
  for (const number of numbers) {
    const [known, own = []] = [stored.get(number), waiting.get(number)];
    const first = known ?? own[0]?.becomes?.[number];
    if (!first) {
      // The server has refused the split that made it.
      if (views.has(number)) views.set(number, { ...views.get(number), is_joined: (isRecut = true) });
      continue;
    }
    const view = own.reduce(applied, first);
    const doubt = doubts.get(number);
    isRecut ||= (views.get(number)?.is_joined ?? true) !== view.is_joined;
    views.set(number, {
      ...view,
      doubts: view.state === "confirmed" && doubt?.text === view.text ? doubt.problems : [],
      isChecked: view.text === known?.text && view.source === known.source,
      isWaiting: own.length > 0,
    });
  }
  return isRecut;
}

function updateOrder() {
  const whole = [...views.values()].filter((each) => !each.is_joined);
  store.order = whole.sort((a, b) => a.position - b.position).map((each) => each.number);
  places = new Map(store.order.map((number, place) => [number, place]));
}

// What the server will make of an edit. Its own answer then replaces this.
function applied(before, { action, number, text, second, becomes }) {
  const after = { ...before, ...becomes?.[before.number] };
  if (action === "dismiss") {
    after.displaced = before.displaced.filter((each) => each !== text);
  } else if (action === "undo") {
    if (before.confirmed?.target === tidied(text)) Object.assign(after, { confirmed: null, confirmed_text: null });
  } else if (action === "confirm" || action === "accept") {
    if (before.typed !== null || text !== before.text) after.typed = text;
    after.confirmed = { id: Infinity, target: tidied(text) };
    after.confirmed_text = tidied(text);
    after.problems = [];
  } else {
    after.typed = number === before.number ? text : second.text;
  }
  after.text = ownText(after) ?? after.suggestion ?? "";
  return { ...after, state: stateOf(after) };
}

function stateOf(each) {
  if (each.confirmed_text !== null) return tidied(each.text) === tidied(each.confirmed_text) ? "confirmed" : "changed";
  if (!each.text.trim()) return "untranslated";
  return ownText(each) === null ? "suggested" : "draft";
}

on("sent", ({ batch, answer }) => {
  if (batch[0].document === store.id) takeIn(answer ?? {}, batch.flatMap(numbersIn));
  else if (isTeaching(batch)) emit("learned");
});
