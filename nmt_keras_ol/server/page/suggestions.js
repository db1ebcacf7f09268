// The model's work for the open document, one request at a time, the most urgent first.

import { ask } from "./api.js";
import { reporting } from "./controls.js";
import { byId, on } from "./dom.js";
import { isLearning } from "./queue.js";
import { activeSegment, exchange, isUntouched, path, segment, store, sync } from "./store.js";

const LOOK_AHEAD = 5;
let fresh = new Set(); // What has been asked for since the profile last learned
let [running, isPaused, isTyping] = [null, false, false];

const keyOf = ({ number, source }) => `${number} ${source}`;
export const isFresh = (each) => fresh.has(keyOf(each));

export async function suggest(wanted, signal) {
  const asked = fresh;
  await exchange("suggestions", { body: { numbers: wanted.map((each) => each.number) }, signal });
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

// Each is [key, request]. A completion would have to wait for those that only look ahead.
function* jobs() {
  const active = activeSegment();
  const next = store.shown.indexOf(store.active) + 1;
  const ahead = isTyping ? [] : store.shown.slice(next, next + LOOK_AHEAD).map(segment).filter(isUntouched);
  if (active && !active.confirmed) yield* jobsFor(active);
  yield ["effort", showEffort];
  for (const each of ahead) yield* jobsFor(each);
}

function* jobsFor(each) {
  yield [keyOf(each), () => suggest([each])];
  if (each.frozen === null && isUntouched(each)) yield [`frozen ${keyOf(each)}`, () => fetchFrozen(each)];
}

// A suggestion waits for the confirmations before it, since it must have learned from them.
async function work() {
  if (running || isPaused || !store.id || isLearning()) return;
  const [key, request] = [...jobs()].find(([key]) => !fresh.has(key)) ?? [];
  if (!request) return;
  fresh.add(key);
  running = reporting(request)();
  await running;
  running = null;
  work();
}

// So that the document stays as it is, until `resume`.
export function pause() {
  isPaused = true;
  return running;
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
