// Beside the active segment: close matches from the memory, its terms, and the concordance.

import { ask, query } from "./api.js";
import { insert, selectedInBox, setText } from "./box.js";
import { button, latest, onSubmit } from "./controls.js";
import { changes } from "./diff.js";
import { byId, element, on } from "./dom.js";
import { markTerms } from "./grid.js";
import { decorated, escaped, spansOf, withChips } from "./marks.js";
import { originName, showPanel } from "./panels.js";
import { activeSegment, store } from "./store.js";
import { acceptButton } from "./terms.js";

const MOST_MATCHES = 5;
let matches = [];
let machine = null; // The suggestion, while the box holds something else
let lookedUp = "";

function offers() {
  const { change, source, target } = activeSegment().earlier ?? {};
  const old = change === "changed" && target ? [{ source, target, origin: "version" }] : [];
  const others = matches.filter((each) => !old.length || each.source !== source || each.target !== target);
  return [...[...old, ...others].slice(0, MOST_MATCHES), ...(machine ? [{ target: machine }] : [])];
}

const textLine = (className, ...parts) => element("div", { className, dir: "auto" }, ...parts);

export function useMatch(place) {
  if (offers()[place]) setText(offers()[place].target);
}

function showMatches() {
  const { source: wanted, marks } = activeSegment();
  const items = offers().map(({ source, target, score, origin, file }, place) =>
    element(
      "li",
      {},
      element(
        "div",
        { className: "heading" },
        element("span", { className: `score ${score === 100 ? "exact" : ""}` }, score ? `${score}%` : source ? "Old" : "MT"),
        element("span", { className: "quiet" }, source ? file ?? originName(origin) : "The machine's suggestion"),
        button(`Use (Ctrl+${place + 1})`, () => useMatch(place)),
      ),
      source && textLine("quiet", ...changes(source, wanted, marks)),
      textLine("", ...withChips(target, marks)),
    ),
  );
  byId("matches").replaceChildren(...items);
}

function showSuggestion() {
  const { suggestion, text, confirmed } = activeSegment();
  const other = confirmed || suggestion === text ? null : suggestion;
  if (other === machine) return;
  machine = other;
  showMatches();
}

const loadMatches = latest(async (signal, { source }) => {
  const found = await ask("matches", { body: { source }, signal });
  if (activeSegment()?.source !== source) return;
  matches = found;
  showMatches();
});

const loadTerms = latest(async (signal, { source }) => {
  const terms = await ask("terms/find", { body: { source, proposed: true }, signal });
  if (activeSegment()?.source !== source) return;
  const offset = (characters) => [...source].slice(0, characters).join("").length; // Python counts code points.
  const inForce = terms.filter(({ origin }) => origin !== "proposed");
  markTerms(inForce.map(({ start, end, target }) => ({ start: offset(start), end: offset(end), className: "term", title: target })));
  const distinct = new Map(terms.map((term) => [term.source, term])).values();
  byId("segment-terms").replaceChildren(...[...distinct].map(({ source, target, origin }) =>
    element(
      "li",
      { className: "heading" },
      element("span", {}, element("bdi", {}, source), " → ", element("b", { dir: "auto" }, target)),
      element("span", { className: "quiet" }, originName(origin)),
      origin === "proposed" ? acceptButton({ source, target }) : button("Insert", () => insert(target)),
    ),
  ));
});

function lookUp() {
  if (!activeSegment()) return;
  loadMatches(activeSegment());
  loadTerms(activeSegment());
}

const loadConcordance = latest(async (signal) => {
  const text = byId("concordance-text").value.trim();
  const found = text ? await ask(query("concordance", { text }), { signal }) : [];
  const pattern = new RegExp(escaped(text).replace(/['’]/g, "['’]"), "giu");
  const marked = (side) => decorated(side, spansOf(side, pattern, "hit"));
  const items = found.map(({ source, target, origin }) =>
    element("li", { title: originName(origin) }, textLine("quiet", ...marked(source)), textLine("", ...marked(target))),
  );
  if (text && !items.length) items.push(element("li", { className: "quiet" }, "The memory has no such text."));
  byId("concordance").replaceChildren(...items);
});

// For the selected words, of the source or of the box.
export function searchConcordance() {
  const selected = selectedInBox() || `${getSelection()}`.trim();
  showPanel("segment");
  if (selected) byId("concordance-text").value = selected;
  else byId("concordance-text").select();
  return loadConcordance();
}

onSubmit(byId("concordance-form"), loadConcordance);
on("activated", () => {
  const key = JSON.stringify([store.id, store.active, activeSegment().source]);
  if (key === lookedUp) return;
  [lookedUp, matches, machine] = [key, [], null];
  showMatches();
  byId("segment-terms").replaceChildren();
  markTerms([]);
  showSuggestion();
  lookUp();
});
on("closed", () => (lookedUp = ""));
on("segments", (numbers) => numbers.includes(store.active) && showSuggestion());
on("outdated", () => activeSegment() && showSuggestion());
on("learned", lookUp);
