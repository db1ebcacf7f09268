// The profile's terms, learned and imported: add, change, remove, import and export them.

import { ask, insist, query, save, send } from "./api.js";
import { selectedInBox } from "./box.js";
import { button, latest, onClick, onFileChosen, onSubmit, say } from "./controls.js";
import { byId, counted, element, emit, on } from "./dom.js";
import { isShown, originName, showPanel } from "./panels.js";
import { profile } from "./profiles.js";

const PAGE = 100;
const [sourceField, targetField] = [byId("term-source"), byId("term-target")];
let count = PAGE;

function changed() {
  emit("terms changed");
  emit("learned");
}

const refresh = latest(async (signal) => {
  if (!isShown("terms")) return;
  const { total, terms } = await ask(query("terms", { containing: byId("term-search").value, count }), { signal });
  byId("terms").replaceChildren(...terms.map(item));
  byId("term-count").textContent = counted(total, "term");
  byId("more-terms").hidden = total <= terms.length;
});

function item({ source, target, origin }) {
  const change = () => {
    [sourceField.value, targetField.value] = [source, target];
    targetField.select();
  };
  const remove = async () => {
    const { id } = await send("DELETE", query("terms", { source }));
    changed();
    const Undo = () => send("DELETE", `post-edits/${id}`).then(changed);
    say(`Removed “${source}” → “${target}”.`, { topic: "term", actions: { Undo } });
  };
  return element(
    "li",
    {},
    element("div", {}, element("bdi", {}, source), " → ", element("b", { dir: "auto" }, target)),
    element(
      "div",
      { className: "heading" },
      element("span", { className: "quiet" }, originName(origin)),
      button("Change", change),
      button("Remove", remove),
    ),
  );
}

// From the words that are selected: in the source, or else in the box.
export function startTerm() {
  const inBox = selectedInBox();
  [sourceField.value, targetField.value] = inBox ? ["", inBox] : [`${getSelection()}`.trim(), ""];
  showPanel("terms");
  (sourceField.value ? targetField : sourceField).focus();
}

onClick(byId("add-term"), startTerm).onmousedown = (event) => event.preventDefault();
onSubmit(byId("term-form"), async () => {
  const [source, target] = [sourceField.value, targetField.value];
  await insist((signal) => send("PUT", "terms", { body: { source, target }, signal }));
  changed();
  if (source !== sourceField.value || target !== targetField.value) return; // The next is being typed.
  byId("term-form").reset();
});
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
