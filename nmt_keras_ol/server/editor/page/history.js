// What the profile has learned, from any document or tool: search it, undo, redo, import, export.

import { ask, query, save, send } from "./api.js";
import { button, latest, onClick, onFileChosen } from "./controls.js";
import { byId, counted, element, emit, on } from "./dom.js";
import { isShown, originName } from "./panels.js";
import { profile } from "./profiles.js";
import { profileChanged } from "./store.js";

const PAGE = 50;
let count = PAGE;
let undone = new Map(); // They keep their places in the list, so that a second click hits no other.

async function revise(method, path, through, note = () => {}) {
  await send(method, query(path, { through }));
  note();
  await profileChanged();
}

const undo = (first, last, note) => revise("DELETE", `post-edits/${first}`, last, note);
const redo = (first, last = first) => revise("POST", `post-edits/${first}/redo`, last);

const refresh = latest(async (signal) => {
  if (!isShown("history")) return;
  const [postEdits, imports] = await Promise.all([
    ask(query("post-edits", { containing: byId("search").value, count: count + 1 }), { signal }),
    ask("imports", { signal }),
  ]);
  const live = postEdits.slice(0, count);
  for (const { id } of live) undone.delete(id);
  byId("history").replaceChildren(...[...live, ...undone.values()].sort((a, b) => b.id - a.id).map(postEditItem));
  byId("more-history").hidden = postEdits.length <= count;
  byId("imports").replaceChildren(...imports.map(importItem));
});

// Redo stands away from where Undo was.
function item(isUndone, heading, actions, ...lines) {
  const controls = isUndone
    ? [button("Redo", actions.redo), element("span", { className: "quiet undone-label" }, "Undone")]
    : [button("Undo", actions.undo)];
  const top = element("div", { className: "heading" }, element("span", { className: "quiet" }, heading), ...controls);
  return element("li", { className: isUndone ? "undone" : "" }, top, ...lines);
}

function postEditItem(postEdit) {
  const { id, source, target, origin, time } = postEdit;
  const when = new Date(time).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
  const actions = {
    undo: () => undo(id, id, () => undone.set(id, postEdit)),
    redo: () => redo(id),
  };
  return item(
    undone.has(id),
    `${originName(origin)} · ${when}`,
    actions,
    element("div", { className: "quiet text", dir: "auto" }, source),
    element("div", { className: "text", dir: "auto" }, target),
  );
}

function importItem({ first, last, name, count, undone }) {
  const actions = { undo: () => undo(first, last), redo: () => redo(first, last) };
  return item(undone, `Import of ${name || "a file"} · ${counted(count, "pair")}`, actions);
}

async function importMemory(file) {
  const status = byId("import-status");
  let report = null;
  const read = async (response) => {
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let part, unread = ""; !(part = await reader.read()).done; ) {
      const lines = (unread + part.value).split("\n");
      unread = lines.pop();
      if (lines.length) report = JSON.parse(lines.at(-1));
      if (report) status.textContent = `${report.done} of ${report.total}, ${report.seconds_left} s left`;
    }
  };
  status.textContent = `Reading ${file.name}…`;
  try {
    await send("POST", query("import", { name: file.name }), { body: file, read });
  } finally {
    status.textContent = report ? `Imported ${counted(report.total, "pair")}.` : "";
    emit("imported");
  }
}

byId("search").oninput = () => {
  [count, undone] = [PAGE, new Map()];
  refresh();
};
onClick(byId("more-history"), () => {
  count += 2 * PAGE;
  return refresh();
});
onClick(byId("export"), () => save("post-edits.tmx", `${profile.name}.tmx`));
onClick(byId("export-own"), () => save("post-edits.tmx?own=true", `${profile.name}-own.tmx`));
onClick(byId("export-model"), () => save("model.keras", `${profile.name}.keras`));
onFileChosen(byId("import"), byId("import-file"), importMemory);
on("learned", refresh);
on("panel shown", refresh);
