// The model's work for the open document, the most urgent first. Work that nobody waits for is asked
// for one segment at a time, so that a suggestion or a completion never waits behind more than one.

import { ask } from "./api.js";
import { reporting } from "./controls.js";
import { byId, on } from "./dom.js";
import { numbersInSight } from "./grid.js";
import { isOnlyTyping } from "./queue.js";
import { activeSegment, exchange, isUntouched, path, segment, store, sync } from "./store.js";

const LOOK_AHEAD = 5;
const TYPING_MS = 1000; // After a key, only completions are asked for.
const IDLE_MS = 4000; // After any step, only what is in sight.
let asked = new Set(); // Since the profile last learned
const running = { urgent: null, other: null }; // One request of each kind at a time
let [isPaused, lastKey, lastStep, timer] = [false, 0, 0, null];

export const wantsSuggestion = (each) => isUntouched(each) && each.source !== "" && each.suggestion === null;

export function suggest(wanted, signal) {
  const numbers = wanted.map((each) => each.number);
  return exchange("suggestions", { body: { numbers }, signal, isAwaited: numbers.includes(store.active) });
}

async function fetchFrozen({ number }) {
  await ask(path(number, "frozen"), { isAwaited: false });
  if (store.id) await sync();
}

async function showEffort() {
  const { id } = store;
  const effort = await ask(path("effort"), { isAwaited: false });
  if (id !== store.id) return;
  byId("effort").hidden = !effort.words;
  for (const system of ["learning", "frozen"]) {
    byId(system).textContent = `${Math.round((100 * effort[system]) / effort.words)}%`;
  }
}

// A job is [key, request]. It is not asked for twice.
const translating = (each) => [`${each.number} ${each.revision}`, () => suggest([each])];

function* urgentJobs() {
  const active = activeSegment();
  if (!active || active.confirmed_text !== null || active.suggestion !== null) return;
  yield isUntouched(active) ? translating(active) : [`${active.number} ${active.source}`, () => suggest([active])];
}

function* otherJobs() {
  const active = activeSegment();
  if (!active || !hasRested(lastKey, TYPING_MS)) return;
  const ahead = nextUntouched().filter(wantsSuggestion);
  const inSight = numbersInSight().map(segment).filter(({ state }) => state === "outdated");
  yield* ahead.slice(0, 1).map(translating);
  if (active.frozen === null && isUntouched(active)) {
    yield [`frozen ${active.number} ${active.source}`, () => fetchFrozen(active)];
  }
  yield* [...ahead.filter((each) => inSight.includes(each)), ...inSight, ...ahead].map(translating);
  yield ["effort", showEffort];
  if (!hasRested(lastStep, IDLE_MS)) return;
  const start = store.order.indexOf(store.active);
  for (let distance = 1; distance < store.order.length; distance++) {
    const each = segment(store.order[(start + distance) % store.order.length]);
    if (each.state === "outdated") yield translating(each);
  }
}

function nextUntouched() {
  const found = [];
  for (let place = store.shown.indexOf(store.active) + 1; place < store.shown.length && found.length < LOOK_AHEAD; place++) {
    const each = segment(store.shown[place]);
    if (isUntouched(each)) found.push(each);
  }
  return found;
}

// If not, the work is taken up again when it has.
function hasRested(since, pause) {
  const left = since + pause - Date.now();
  clearTimeout(timer);
  if (left > 0) timer = setTimeout(work, left);
  return left <= 0;
}

// A suggestion waits for the confirmations and cuts before it, since it must know of them.
async function takeNext(kind, jobs) {
  if (running[kind] || isPaused || !store.id || !isOnlyTyping()) return;
  for (const [key, request] of jobs()) {
    if (asked.has(key)) continue;
    asked.add(key);
    running[kind] = reporting(request)();
    await running[kind];
    running[kind] = null;
    return work();
  }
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

on("opened", () => (asked = new Set()));
on("typing", () => (lastKey = lastStep = Date.now()));
on("activated", () => {
  [lastKey, lastStep] = [0, Date.now()];
  work();
});
on("learned", () => {
  asked = new Set();
  work();
});
for (const name of ["scrolled", "sent"]) on(name, () => setTimeout(work));
