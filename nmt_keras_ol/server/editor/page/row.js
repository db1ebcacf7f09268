// One segment's row.

import { unconfirm } from "./actions.js";
import { box, editing, insert } from "./box.js";
import { button } from "./controls.js";
import { split } from "./cuts.js";
import { changes } from "./diff.js";
import { element } from "./dom.js";
import { hits } from "./filter.js";
import { markSpans, withChips } from "./marks.js";
import { shortOrigin } from "./provenance.js";
import { STATES, labelOf, segment, store } from "./store.js";

const CHANGES = { changed: "Source changed", new: "New", moved: "Moved" };
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

export function newRow(number) {
  const cells = ["number", "source", "target", "status"].map((className) => element("div", { className }));
  const lists = [element("ul", { className: "problems" }), element("dl", { className: "earlier" })];
  const row = element("li", { className: "row" }, ...cells, ...lists);
  row.dataset.number = number;
  cells[2].dir = "auto";
  return row;
}

// `terms` and `isSplitting` are the active segment's.
export function drawRow(row, { terms = [], isSplitting = false } = {}) {
  const current = segment(Number(row.dataset.number));
  const [number, source, target, status, problems, earlier] = row.children;
  const isActive = current.number === store.active;
  const isDone = current.state === "confirmed" && !isActive;
  row.dataset.state = current.state;
  row.classList.toggle("active", isActive);
  row.classList.toggle("waiting", current.isWaiting);
  number.textContent = labelOf(current.number);
  // Drawing it anew would drop a selection that the translator is making in it.
  const look = JSON.stringify([current.source, isActive, terms, isSplitting, hits(current.source, []), isDone]);
  if (row.look !== look) {
    source.replaceChildren(...sourceCell(current, isActive, terms, isSplitting));
    earlier.replaceChildren(...(isDone ? [] : lastVersion(current)));
  }
  row.look = look;
  if (!isActive) target.replaceChildren(...targetText(current));
  else if (!target.contains(editing)) target.replaceChildren(editing);
  status.replaceChildren(...statusCell(current));
  const listed = current.isChecked && !isActive ? [...current.problems, ...current.doubts] : []; // The box has its own list.
  problems.replaceChildren(...listed.map(({ message }) => element("li", { dir: "auto" }, message)));
}

function sourceCell(current, isActive, terms, isSplitting) {
  const { source, marks, note, comments } = current;
  const parts = isSplitting ? withCuts(current) : withChips(source, marks, [...hits(source, marks), ...terms]);
  const text = element("div", { className: "text", dir: "auto" }, ...parts);
  if (isActive) for (const chip of text.querySelectorAll(".chip")) chip.onclick = () => insert(chip.textContent);
  const listed = comments.filter(([heading]) => isActive || heading !== "Where");
  const details = listed.map(([heading, comment]) => detail(marks.includes(heading) ? `${heading} is` : heading, comment));
  return [text, ...(note ? [element("small", {}, note)] : []), ...details, ...badge(current)];
}

const detail = (heading, text) => element("small", {}, element("b", {}, heading), " ", text);

function badge({ earlier, source }) {
  if (!CHANGES[earlier?.change]) return [];
  const name = earlier.change === "changed" && earlier.source === source ? "Context changed" : CHANGES[earlier.change];
  return [element("span", { className: `badge ${earlier.change}` }, name)];
}

function lastVersion({ earlier, source, marks }) {
  if (earlier?.change !== "changed") return [];
  const { source: old, target } = earlier;
  const line = (heading, className, parts) => [element("dt", {}, heading), element("dd", { className, dir: "auto" }, ...parts)];
  return [
    ...(old === source ? [] : line("Old source", "old-source", withChips(old, marks))),
    ...(old === source ? [] : line("Difference", "difference", changes(old, source, marks))),
    ...(target ? line("Old translation", "old-target", withChips(target, marks)) : []),
  ];
}

function withCuts({ number, source, marks }) {
  const chips = markSpans(source, marks);
  const parts = [];
  let position = 0;
  for (const { index, segment: word } of new Intl.Segmenter(undefined, { granularity: "word" }).segment(source)) {
    const isWordStart = index > 0 && word.trim() && (/\s/.test(source[index - 1]) || UNSPACED.test(word));
    if (!isWordStart || chips.some((chip) => chip.start < index && index < chip.end)) continue;
    const cut = () => {
      box.focus();
      return split(number, source.slice(0, index));
    };
    parts.push(...withChips(source.slice(position, index), marks));
    parts.push(button("", cut, { className: "cut", ariaLabel: `Split before ${word}`, title: "Split here" }));
    position = index;
  }
  return [...parts, ...withChips(source.slice(position), marks)];
}

function targetText({ state, text, frozen, marks }) {
  const found = hits(text, marks);
  if (state !== "suggested" || frozen === null || found.length) return withChips(text, marks, found);
  return changes(frozen, text, marks, { withRemoved: false });
}

function statusCell(current) {
  const { number, state, isWaiting, isChecked, problems, doubts, displaced, text, confirmed } = current;
  const title = isWaiting ? "Not on the server yet" : state === "changed" ? "Changed since it was confirmed" : "";
  const parts = [element("span", { className: "state", title }, STATES[state])];
  const warnings = isChecked ? [...problems, ...doubts].map(({ message }) => message) : [];
  if (displaced.some((other) => other !== text)) warnings.push("Another tab typed something else here");
  if (warnings.length) {
    const about = { role: "img", title: warnings.join("\n"), ariaLabel: "Has warnings" };
    parts.push(element("span", { className: "warning", ...about }, "!"));
  }
  if (confirmed && state !== "locked") {
    parts.push(button("Undo", () => unconfirm(number), { tabIndex: -1, title: "Undo the confirmation" }));
  }
  const origin = shortOrigin(current);
  return origin ? [...parts, element("span", { className: "origin" }, origin)] : parts;
}
