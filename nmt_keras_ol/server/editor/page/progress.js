// How far the document is, in segments and in the source's words.

import { byId, counted, element, on } from "./dom.js";
import { passes } from "./filter.js";
import { STATES, segments, store } from "./store.js";

const PAUSE_MS = 100;
const sum = (some) => some.reduce((words, each) => words + each.words, 0);
let timer = null;

function show() {
  timer = null;
  const all = segments();
  const open = all.filter((each) => each.state !== "locked");
  const byState = Object.groupBy(open, (each) => each.state);
  const done = byState.confirmed ?? [];
  const share = (part, whole, noun) => `${part.toLocaleString("en")} of ${counted(whole, noun)}`;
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
  for (const option of byId("filter").options) {
    const some = all.filter((each) => passes(each, option.value));
    option.dataset.name ??= option.text;
    const text = `${option.dataset.name} (${some.length.toLocaleString("en")} · ${counted(sum(some), "word")})`;
    if (option.text !== text) option.text = text;
  }
}

on("opened", show);
on("segments", () => store.id && (timer ??= setTimeout(show, PAUSE_MS)));
