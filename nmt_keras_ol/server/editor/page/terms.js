// The profile's terms, proposed, learned and imported: accept, add, change, remove, import and export them.

import { ask, insist, query, save, send } from "./api.js";
import { selectedInBox } from "./box.js";
import { button, latest, onClick, onFileChosen, onSubmit, reporting, say } from "./controls.js";
import { byId, counted, element, on } from "./dom.js";
import { isShown, originName, showPanel } from "./panels.js";
import { profile } from "./profiles.js";
import { profileChanged } from "./store.js";

const PAGE = 100;
const NAMED = 3; // Post-edits in a notice
const [sourceField, targetField] = [byId("term-source"), byId("term-target")];
let count = PAGE;
let renamed = ""; // The source of the term that is being changed

const changed = reporting(profileChanged);

const refresh = latest(async (signal) => {
  if (!isShown("terms")) return;
  const { total, terms, proposed } = await ask(query("terms", { containing: byId("term-search").value, count }), { signal });
  byId("terms").replaceChildren(...terms.map(item));
  byId("proposed").replaceChildren(...proposed.map(item));
  byId("proposals").hidden = !proposed.length;
  byId("term-count").textContent = counted(total, "term");
  byId("more-terms").hidden = total <= terms.length && proposed.length < count;
});

function item(term) {
  const { source, target, origin } = term;
  const change = () => {
    [sourceField.value, targetField.value, renamed] = [source, target, source];
    targetField.select();
  };
  return element(
    "li",
    {},
    element("div", {}, element("bdi", {}, source), " → ", element("b", { dir: "auto" }, target)),
    element(
      "div",
      { className: "heading" },
      element("span", { className: "quiet" }, originName(origin)),
      ...(origin === "proposed" ? [acceptButton(term)] : []),
      button("Change", change),
      button("Remove", () => remove(term)),
    ),
  );
}

const undoing = (first, last = first) => () => send("DELETE", query(`post-edits/${first}`, { through: last })).then(changed);

export function acceptButton({ source, target }) {
  const accept = async () => {
    const { id } = await send("PUT", "terms", { body: { source, target } });
    changed();
    say(`Added “${source}” → “${target}” to the glossary.`, { topic: "term", actions: { Undo: undoing(id) } });
  };
  return button("Accept", accept, { className: "link accept", title: "Alt+A accepts the first" });
}

// The first in the open tab: of the segment, or of all.
export function acceptProposal() {
  [...document.querySelectorAll("button.accept")].find((each) => each.offsetParent)?.click();
}

async function remove({ source, target, origin }) {
  const { id, taught_by: postEdits } = await send("DELETE", query("terms", { source }));
  changed();
  say(`Removed “${source}” → “${target}”.`, { topic: "term", actions: { Undo: undoing(id) } });
  if (!postEdits.length || origin === "proposed") return;
  const named = postEdits.slice(0, NAMED).map((each) => `“${each.source}” → “${each.target}”`);
  if (postEdits.length > NAMED) named.push(`and ${postEdits.length - NAMED} more`);
  const message = [`The model may still write “${target}”. It learned that from ${counted(postEdits.length, "post-edit")}:`, ...named];
  const label = postEdits.length > 1 ? "Undo these post-edits" : "Undo this post-edit";
  say(message.join("\n"), { topic: "habit", stays: true, actions: { [label]: () => unlearn(postEdits) } });
}

async function unlearn(postEdits) {
  const revise = async (method, ending) => {
    try {
      for (const { id } of postEdits) await send(method, `post-edits/${id}${ending}`);
    } finally {
      changed();
    }
  };
  await revise("DELETE", "");
  const actions = { Redo: () => revise("POST", "/redo") };
  say(`Undid ${counted(postEdits.length, "post-edit")}.`, { topic: "habit", stays: true, actions });
}

// From the words that are selected: in the source, or else in the box.
export function startTerm() {
  const inBox = selectedInBox();
  renamed = "";
  [sourceField.value, targetField.value] = inBox ? ["", inBox] : [`${getSelection()}`.trim(), ""];
  showPanel("terms");
  (sourceField.value ? targetField : sourceField).focus();
}

onClick(byId("add-term"), startTerm).onmousedown = (event) => event.preventDefault();
onSubmit(byId("term-form"), async () => {
  const [source, target] = [sourceField.value, targetField.value];
  const renames = renamed;
  const { id, first, replaced } = await insist((signal) => send("PUT", "terms", { body: { source, target, renames }, signal }));
  if (renamed === renames) renamed = "";
  changed();
  const actions = { Undo: undoing(first, id) };
  if (first !== id) say(`Renamed “${renames}” to “${source}”.`, { topic: "term", actions });
  if (replaced && source !== renames) say(`“${source}” is now “${target}”, and no longer “${replaced}”.`, { topic: "term", actions });
  if (source !== sourceField.value || target !== targetField.value) return; // The next is being typed.
  byId("term-form").reset();
});
// With both fields emptied, another term is begun.
sourceField.oninput = targetField.oninput = () => {
  if (!sourceField.value && !targetField.value) renamed = "";
};
onFileChosen(byId("import-terms"), byId("terms-file"), async (file) => {
  const { imported, warnings } = await send("POST", query("terms/import", { name: file.name }), { body: file });
  changed();
  const message = [`Imported ${counted(imported, "term")}.`, ...warnings].join("\n");
  say(message, { topic: "term", isFault: warnings.length > 0 });
});
for (const format of ["tsv", "tbx"]) {
  onClick(byId(`export-${format}`), () => save(`terms.${format}`, `${profile.name}-terms.${format}`));
}
byId("term-search").oninput = () => {
  count = PAGE;
  refresh();
};
onClick(byId("more-terms"), () => {
  count += 2 * PAGE;
  return refresh();
});
on("learned", refresh);
on("panel shown", refresh);
