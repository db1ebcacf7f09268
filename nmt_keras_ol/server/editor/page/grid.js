// The list of segments. It is drawn in blocks, each only when it comes near the window.

import { activate } from "./actions.js";
import { box, showActive } from "./box.js";
import { byId, element, emit, on } from "./dom.js";
import { drawRow, newRow } from "./row.js";
import { activeSegment, labelOf, segment, store } from "./store.js";

const BLOCK_ROWS = 40;
const grid = byId("segments");
const observer = new IntersectionObserver(
  (entries) => entries.forEach(({ isIntersecting, target }) => isIntersecting && fill(target)),
  { root: byId("scroller"), rootMargin: "1200px" },
);
const sight = new IntersectionObserver(
  (entries) => {
    for (const { isIntersecting, target } of entries) inSight[isIntersecting ? "add" : "delete"](target);
    emit("scrolled");
  },
  { root: byId("scroller") },
);
const inSight = new Set();
let rows = new Map();
let ofActive = {}; // What only the active row shows

const draw = (number) => rows.has(number) && drawRow(rows.get(number), number === store.active ? ofActive : {});

// From the top
export const numbersInSight = () =>
  [...inSight].map((row) => Number(row.dataset.number)).sort((a, b) => labelOf(a) - labelOf(b));

function rebuild() {
  const hadFocus = document.activeElement === box;
  observer.disconnect();
  sight.disconnect();
  inSight.clear();
  rows = new Map();
  const blocks = [];
  for (let first = 0; first < store.shown.length; first += BLOCK_ROWS) {
    const block = element("ol", { className: "block", numbers: store.shown.slice(first, first + BLOCK_ROWS) });
    block.style.setProperty("--rows", block.numbers.length);
    observer.observe(block);
    blocks.push(block);
  }
  grid.replaceChildren(...blocks);
  byId("nothing").hidden = blocks.length > 0;
  ofActive.isSplitting = false;
  reveal();
  if (hadFocus) box.focus({ preventScroll: true });
}

function fill(block) {
  if (!block || block.firstChild) return;
  observer.unobserve(block);
  for (const number of block.numbers) {
    rows.set(number, block.appendChild(newRow(number)));
    sight.observe(rows.get(number));
    draw(number);
  }
}

// With its neighbours, so that filling them does not move it out of sight.
function reveal() {
  const place = Math.floor(Math.max(store.shown.indexOf(store.active), 0) / BLOCK_ROWS);
  for (const near of [place - 1, place, place + 1]) fill(grid.children[near]);
  draw(store.active);
  for (const block of grid.querySelectorAll(".near")) block.classList.remove("near");
  for (const near of [place - 1, place, place + 1]) grid.children[near]?.classList.add("near");
  rows.get(store.active)?.scrollIntoView({ block: "nearest" });
}

export function markTerms(terms) {
  ofActive.terms = terms;
  draw(store.active);
}

export function setSplitting(isSplitting) {
  ofActive.isSplitting = isSplitting;
  draw(store.active);
  (rows.get(store.active)?.querySelector(".cut") ?? box).focus();
}

grid.onclick = ({ target }) => {
  const number = Number(target.closest(".row")?.dataset.number);
  const isSelecting = !getSelection().isCollapsed && document.activeElement !== box;
  if (!segment(number) || isSelecting) return;
  if (number === store.active) box.focus();
  else if (segment(number).state !== "locked") activate(number);
};

on("filtered", rebuild);
on("segments", (numbers) => numbers.forEach(draw));
on("outdated", () => {
  for (const [number, row] of rows) if (row.dataset.state !== segment(number).state) draw(number);
});
on("closed", () => {
  store.shown = [];
  rebuild();
});
on("splitting", () => setSplitting(!ofActive.isSplitting));
on("activated", ({ left, ...wanted }) => {
  if (left !== store.active) ofActive = {};
  draw(left);
  reveal();
  if (activeSegment()) showActive(wanted);
});
