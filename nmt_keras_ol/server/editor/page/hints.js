// What is said under the box: warnings, where the suggestion is from, and other versions of the segment.

import { confirm, isBarred } from "./actions.js";
import { editing, insertNextMark, setText } from "./box.js";
import { button, onClick } from "./controls.js";
import { join } from "./cuts.js";
import { changes } from "./diff.js";
import { byId, element, emit, on } from "./dom.js";
import { hasItsMarks, missingMarks } from "./marks.js";
import { originLines } from "./provenance.js";
import { activeSegment, edit, following, store } from "./store.js";
import { wantsSuggestion } from "./suggestions.js";

const [problems, versions, learned, origin] = ["problems", "versions", "learned", "provenance"].map(byId);
const [nextTag, joiner, anyway] = ["next-tag", "join", "anyway"].map(byId);
let isHeld = false; // Enter was pressed, and refused.

const line = (heading, ...parts) => element("p", {}, element("span", { className: "quiet" }, `${heading} `), ...parts);

function messages(current) {
  if (!current.text.trim()) {
    if (current.state === "changed") return ["The translation is empty, so the file stays untranslated here"];
    return isHeld && !wantsSuggestion(current) ? ["The translation is empty"] : [];
  }
  const found = [...current.problems, ...current.doubts];
  const known = found.filter(({ kind }) => kind !== "empty").map(({ message }) => message);
  if (current.isChecked || known.length || hasItsMarks(current)) return known;
  const missing = missingMarks(current);
  return [missing.length ? `Missing: ${missing.join(" ")}` : "A tag or placeholder is repeated"];
}

function otherVersions({ number, state, text, confirmed_text, displaced, marks }) {
  const lines = displaced.filter((other) => other !== text).map((other) => {
    const drop = () => edit([{ action: "dismiss", number, text: other }]);
    const use = () => {
      setText(other);
      drop();
    };
    return line("Typed in another tab:", element("bdi", {}, other), button("Use it", use), button("Drop it", drop));
  });
  if (state === "changed") {
    const back = button("Go back to it", () => setText(confirmed_text));
    lines.push(line("Since it was confirmed:", element("bdi", {}, ...changes(confirmed_text, text, marks)), back));
  }
  return lines;
}

function show() {
  const current = activeSegment();
  const { frozen, suggestion, marks, state } = current;
  const found = messages(current);
  isHeld &&= found.length > 0;
  problems.replaceChildren(...found.map((message) => element("li", { dir: "auto" }, message)));
  editing.classList.toggle("held", isHeld);
  anyway.hidden = !found.length || !current.text.trim() || isBarred(current);
  origin.replaceChildren(...originLines(current).map((parts) => line(...parts)));
  versions.replaceChildren(...otherVersions(current));
  learned.hidden = state !== "suggested" || frozen === null || frozen === suggestion;
  if (!learned.hidden) {
    learned.replaceChildren(line("Changed by learning:", element("bdi", {}, ...changes(frozen, suggestion, marks))));
  }
  nextTag.hidden = !missingMarks(current).length;
  joiner.hidden = !following(store.active)?.can_join;
}

onClick(byId("confirm"), () => confirm());
onClick(anyway, () => confirm({ anyway: true }));
onClick(joiner, () => join(store.active));
onClick(byId("split"), () => emit("splitting"));
onClick(byId("copy-source"), () => setText(activeSegment().source));
nextTag.onclick = insertNextMark;
// A click on these leaves the caret in the box.
editing.onmousedown = (event) => event.target.closest("button") && event.preventDefault();

on("held", () => {
  isHeld = true;
  show();
});
on("activated", () => {
  isHeld = false;
  show();
});
on("outdated", () => activeSegment() && show());
on("segments", (numbers) => numbers.includes(store.active) && show());
