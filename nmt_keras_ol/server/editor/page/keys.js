// The keyboard.

import { confirm, join, moveBy, unconfirmNewest } from "./actions.js";
import { box, completion, insertNextMark, setText, takeCompletion } from "./box.js";
import { reporting } from "./controls.js";
import { byId } from "./dom.js";
import { setSplitting } from "./grid.js";
import { searchConcordance, useMatch } from "./matches.js";
import { redo, undo } from "./steps.js";
import { activeSegment, store } from "./store.js";
import { acceptProposal, startTerm } from "./terms.js";

const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.platform);
const ONCE = ["Enter", "Ctrl+Enter", "Alt+Z", "Alt+A", "Ctrl+J", "Ctrl+E"]; // Holding these does not repeat them.

function focusOn(id) {
  byId(id).focus();
  byId(id).select();
}

const IN_THE_BOX = {
  Enter: () => confirm(),
  "Ctrl+Enter": () => confirm({ anyway: true }),
  Tab: takeCompletion,
  F9: insertNextMark,
  "Ctrl+,": insertNextMark,
  "Ctrl+Shift+S": () => setText(activeSegment().source),
  "Ctrl+E": () => setSplitting(true),
  "Ctrl+J": () => join(store.active),
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((digit) => [`Ctrl+${digit}`, () => useMatch(digit - 1)])),
};
const OUTSIDE_OTHER_FIELDS = {
  "Ctrl+Z": undo,
  "Ctrl+Shift+Z": redo,
  "Ctrl+Y": redo,
  "Alt+Z": unconfirmNewest,
};
const ANYWHERE = {
  "Alt+ArrowUp": () => moveBy(-1),
  "Alt+ArrowDown": () => moveBy(1),
  "Ctrl+F": () => focusOn("find"),
  "Ctrl+H": () => focusOn(byId("find").value ? "replacement" : "find"),
  "Ctrl+K": searchConcordance,
  "Ctrl+G": startTerm,
  "Alt+A": acceptProposal,
  Escape: () => {
    completion.reset();
    setSplitting(false);
  },
};

// A key is known by its letter, or by its place on a keyboard of another script.
function nameOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }) {
  const hasCtrl = IS_APPLE ? metaKey : ctrlKey;
  const isByPlace = (hasCtrl || altKey) && /^(Key|Digit)/.test(code) && !/^[\p{sc=Latin},]$/u.test(key);
  const name = isByPlace ? code.at(-1) : key.length === 1 ? key.toUpperCase() : key;
  return [hasCtrl && "Ctrl", altKey && "Alt", shiftKey && "Shift", name].filter(Boolean).join("+");
}

addEventListener("keydown", (event) => {
  if (!store.id || !event.key || event.isComposing || document.querySelector("dialog[open]")) return;
  const name = nameOf(event);
  const isInAnotherField = event.target !== box && event.target.matches("input:not([type=checkbox]), textarea");
  const command = { ...ANYWHERE, ...(!isInAnotherField && OUTSIDE_OTHER_FIELDS), ...(event.target === box && IN_THE_BOX) }[name];
  if (!command) return;
  event.preventDefault();
  if (!(event.repeat && ONCE.includes(name))) reporting(command)();
});

// The browser's own menu
box.addEventListener("beforeinput", (event) => {
  const command = { historyUndo: undo, historyRedo: redo }[event.inputType];
  if (!command) return;
  event.preventDefault();
  reporting(command)();
});
