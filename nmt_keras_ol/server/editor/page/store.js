// The open document. What is shown of a segment is always what the server last said of it, with the
// queue's edits applied. Nothing else holds a segment's text or state.

import { ask } from "./api.js";
import { emit, on } from "./dom.js";
import { edits, enqueue, isOwn } from "./queue.js";

export const STATES = {
  untranslated: "Untranslated",
  suggested: "Suggested",
  draft: "Draft",
  changed: "Changed",
  confirmed: "Confirmed",
  locked: "Locked",
};

// `order` has the numbers of all segments, `shown` those that pass the filter.
export const store = { id: null, name: "", takesDrafts: true, revision: 0, order: [], shown: [], active: null };
let stored = new Map();
let views = new Map();
let places = new Map();

export const segment = (number) => views.get(number);
export const segments = () => store.order.map(segment);
export const activeSegment = () => segment(store.active);
export const labelOf = (number) => places.get(number) + 1;
export const isUntouched = (each) => each.state !== "locked" && ownText(each) === null;
export const tidied = (text) => text.normalize().trim();
export const revisionOf = (id) => (id === store.id ? store.revision : Number.MAX_SAFE_INTEGER);
export const path = (...parts) => ["documents", encodeURIComponent(store.id), ...parts].join("/");

const ownText = ({ typed, confirmed_text, given }) => typed ?? confirmed_text ?? (given || null);

export function load(id, { name, takes_drafts, notices, revision, segments }) {
  Object.assign(store, { id, name, takesDrafts: takes_drafts, notices, revision, active: null });
  stored = new Map(segments.map((each) => [each.number, { ...each, problems: [] }]));
  views = new Map();
  updateViews(stored.keys());
  updateOrder();
}

export const unload = () => load(null, { name: "", revision: 0, segments: [] });

// Each is { action, number, text }.
export function edit(changes) {
  enqueue(changes.map((each) => ({ ...each, document: store.id, base: segment(each.number).typed })));
  refresh(changes.map((each) => each.number));
}

// Asks for something that answers with the document's changes, and takes those in.
export async function exchange(route, { body, signal, request = ask } = {}) {
  const { id, revision } = store;
  const answer = await request(`${path(route)}?since=${revision}`, { body, signal });
  if (id === store.id) takeIn(answer);
}

export const sync = (signal) => exchange("changes", { signal });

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

// Answers may overtake each other, so only a segment's higher revision counts.
function takeIn({ revision, segments, checks }, settled = []) {
  const problems = new Map(checks.map((check) => [check.number, check.problems]));
  const newer = segments.filter((each) => each.revision > (stored.get(each.number)?.revision ?? -1));
  const before = new Map(newer.map(({ number }) => [number, segment(number)]));
  const isRecut = newer.some((each) => each.is_joined !== stored.get(each.number)?.is_joined);
  for (const each of newer) stored.set(each.number, { ...each, problems: problems.get(each.number) ?? [] });
  store.revision = Math.max(store.revision, revision);
  const numbers = [...new Set([...before.keys(), ...settled])];
  updateViews(numbers);
  if (isRecut) {
    updateOrder();
    emit("recut");
  }
  if (numbers.length) emit("segments", numbers);
  for (const [number, old] of before) {
    const { typed, writer, source } = segment(number);
    if (old?.source === source && old.typed !== typed && !isOwn(writer)) emit("changed elsewhere", old);
  }
}

function refresh(numbers) {
  updateViews(numbers);
  emit("segments", numbers);
}

function updateViews(numbers) {
  const waiting = Map.groupBy(edits.filter((each) => each.document === store.id), (each) => each.number);
  for (const number of numbers) {
    const known = stored.get(number);
    if (!known) continue;
    const view = (waiting.get(number) ?? []).reduce(applied, known);
    views.set(number, { ...view, isChecked: view.text === known.text, isWaiting: waiting.has(number) });
  }
}

function updateOrder() {
  const whole = [...stored.values()].filter((each) => !each.is_joined);
  store.order = whole.sort((a, b) => a.position - b.position).map((each) => each.number);
  places = new Map(store.order.map((number, place) => [number, place]));
}

// What the server will make of an edit. Its own answer then replaces this.
function applied(before, { action, text }) {
  const after = { ...before };
  if (action === "dismiss") {
    after.displaced = before.displaced.filter((each) => each !== text);
  } else if (action === "undo") {
    if (before.confirmed?.target === tidied(text)) Object.assign(after, { confirmed: null, confirmed_text: null });
  } else {
    after.typed = text;
  }
  if (action === "confirm" || action === "accept") {
    after.confirmed = { id: Infinity, target: tidied(text) };
    after.confirmed_text = tidied(text);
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
  if (batch[0].document === store.id) {
    takeIn(answer ?? { revision: 0, segments: [], checks: [] }, batch.map((each) => each.number));
  }
  if (batch.some((each) => each.action !== "type")) emit("learned");
});
