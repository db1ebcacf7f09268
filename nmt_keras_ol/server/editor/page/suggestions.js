// The model's work for the open document, the most urgent first.

import { ask } from "./api.js";
import { reporting } from "./controls.js";
import { byId, on } from "./dom.js";
import { isLearning } from "./queue.js";
import { activeSegment, exchange, isUntouched, path, segment, store, sync } from "./store.js";

const LOOK_AHEAD = 5;
let fresh = new Set(); // What has been asked for since the profile last learned
const running = { urgent: null, other: null }; // One request of each kind at a time
let [isPaused, isTyping] = [false, false];

const keyOf = ({ number, source }) => `${number} ${source}`;
export const isFresh = (each) => fresh.has(keyOf(each));

export async function suggest(wanted, signal) {
  const asked = fresh;
  const body = { numbers: wanted.map((each) => each.number) };
  await exchange("suggestions", { body, signal });
  for (const each of wanted) asked.add(keyOf(each));
}

async function fetchFrozen({ number }) {
  await ask(path(number, "frozen"));
  if (store.id) await sync();
}

async function showEffort() {
  const { id } = store;
  const effort = await ask(path("effort"));
  if (id !== store.id) return;
  byId("effort").hidden = !effort.words;
  for (const system of ["learning", "frozen"]) {
    byId(system).textContent = `${Math.round((100 * effort[system]) / effort.words)}%`;
  }
}

// Each is [key, request].
function* urgentJobs() {
  const active = activeSegment();
  if (active && !active.confirmed) yield [keyOf(active), () => suggest([active])];
}

// Only the next segment is kept up to date: a large model has no time for more before the next Enter.
// Later ones are translated once, and not while a completion would have to wait for them.
function* otherJobs() {
  const active = activeSegment();
  const following = store.shown.slice(store.shown.indexOf(store.active) + 1);
  const number = following.find((each) => isUntouched(segment(each)));
  const next = number === undefined ? null : segment(number);
  if (next) yield [keyOf(next), () => suggest([next])];
  if (active?.frozen === null && isUntouched(active)) yield [`frozen ${keyOf(active)}`, () => fetchFrozen(active)];
  yield ["effort", showEffort];
  for (const each of isTyping ? [] : following.slice(0, LOOK_AHEAD).map(segment)) {
    if (isUntouched(each) && each.suggestion === null) yield [keyOf(each), () => suggest([each])];
  }
}

// A suggestion waits for the confirmations before it, since it must have learned from them.
async function takeNext(kind, jobs) {
  if (running[kind] || isPaused || !store.id || isLearning()) return;
  const [key, request] = [...jobs()].find(([key]) => !fresh.has(key)) ?? [];
  if (!request) return;
  fresh.add(key);
  running[kind] = reporting(request)();
  await running[kind];
  running[kind] = null;
  work();
}

function work() {
  takeNext("urgent", urgentJobs);
  if (!running.urgent) takeNext("other", otherJobs);
}

// So that the document stays as it is, until `resume`.
export function pause() {
  isPaused = true;
  return Promise.all(Object.values(running));
}

export function resume() {
  isPaused = false;
  work();
}

on("opened", () => (fresh = new Set()));
on("typing", () => (isTyping = true));
on("activated", () => {
  isTyping = false;
  work();
});
on("learned", () => {
  fresh = new Set();
  work();
});
