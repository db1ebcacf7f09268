// How far the document is, in segments and in the source's words, and how much of a revision is new.

import { activate } from "./actions.js";
import { onClick } from "./controls.js";
import { byId, counted, element, on } from "./dom.js";
import { setFilter } from "./filter.js";
import { hasWarnings, passes } from "./selection.js";
import { STATES, segment, segments, store } from "./store.js";

const PAUSE_MS = 100;
const sum = (some) => some.reduce((words, each) => words + each.words, 0);
const figure = (count) => count.toLocaleString("en");
let timer = null;
let counts = new Map(); // What each segment counted as. Most keys change no count.

const stateOf = ({ state }) => (state === "outdated" ? "suggested" : state);
const kindsOf = ({ problems, doubts }) => [...problems, ...doubts].map(({ kind }) => kind);
const countsAs = (each) => [stateOf(each), each.words, each.is_joined, hasWarnings(each), ...kindsOf(each)].join();

function show() {
  timer = null;
  const all = segments();
  const open = all.filter((each) => each.state !== "locked");
  const byState = Object.groupBy(open, stateOf);
  const done = byState.confirmed ?? [];
  const share = (part, whole, noun) => `${figure(part)} of ${counted(whole, noun)}`;
  byId("progress").textContent =
    `${share(done.length, open.length, "segment")} confirmed · ${share(sum(done), sum(open), "word")}`;
  const bars = Object.keys(STATES).reverse().filter((state) => byState[state]).map((state) => {
    const words = sum(byState[state]);
    const bar = element("span", { title: `${STATES[state]}: ${counted(words, "word")}` });
    bar.dataset.state = state;
    bar.style.flexGrow = words;
    return bar;
  });
  byId("bar").replaceChildren(...bars);
  const selected = ({ value }) => all.filter((each) => passes(each, value));
  for (const option of byId("filter").options) {
    if (option.value === "review") continue; // Its count is known only once it has been made.
    const some = selected(option);
    option.dataset.name ??= option.text;
    const text = `${option.dataset.name} (${figure(some.length)} · ${counted(sum(some), "word")})`;
    if (option.text !== text) option.text = text;
  }
  if (byId("review-bar").hidden) return;
  for (const kind of byId("review-bar").querySelectorAll("button[value]")) {
    kind.lastChild.textContent = figure(selected(kind).length);
  }
}

function showRevision() {
  byId("revised").hidden = byId("filter").querySelector("[value=revised]").hidden = !store.revises;
  if (!store.revises) return;
  const byChange = Object.groupBy(segments(), (each) => each.earlier?.change);
  const { same = [], moved = [], changed = [], new: added = [] } = byChange;
  const withWords = (some, name) => `${figure(some.length)} ${name}${some.length ? ` (${counted(sum(some), "word")})` : ""}`;
  byId("revised-counts").textContent = `Revision of ${store.revises.name}: ` + [
    `${figure(same.length + moved.length)} unchanged${moved.length ? ` (${figure(moved.length)} moved)` : ""}`,
    withWords(changed, "changed"),
    withWords(added, "new"),
    `${figure(store.revises.removed)} removed`,
  ].join(" · ");
  byId("show-revised").hidden = !changed.length && !added.length;
}

const showSoon = () => store.id && (timer ??= setTimeout(show, PAUSE_MS));

onClick(byId("show-revised"), () => {
  setFilter("revised");
  activate(store.active);
});
on("opened", () => {
  counts = new Map();
  showRevision();
  show();
});
on("segments", (numbers) => {
  for (const number of numbers.filter(segment)) {
    const now = countsAs(segment(number));
    if (counts.get(number) !== now) showSoon();
    counts.set(number, now);
  }
});
on("outdated", showSoon);
on("filtered", () => byId("filter").value === "review" && setTimeout(show));
