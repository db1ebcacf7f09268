// What the profile has learned, from any document or tool.

import { ask, save, send } from "./api.js";
import { byId, element, linkButton, onFileChosen, reporting } from "./dom.js";

let profile;

const changed = async () => {
  dispatchEvent(new Event("learnedchange"));
  await refreshHistory();
};

export async function undo(first, through = first) {
  await ask("DELETE", `post-edits/${first}?through=${through}`);
  await changed();
}

export async function refreshHistory() {
  const containing = byId("search").value;
  const [status, postEdits] = await Promise.all([
    ask("GET", "status"),
    ask("GET", `post-edits?${new URLSearchParams({ containing })}`),
  ]);
  profile = status.profile;
  const counts = new Map(Object.entries(status.profiles));
  byId("count").textContent = `(${(counts.get(profile) ?? 0).toLocaleString("en")})`;
  byId("profiles").replaceChildren(...[...counts.keys()].map((value) => element("option", { value })));
  if (containing === byId("search").value) byId("history").replaceChildren(...postEdits.map(item));
  return status;
}

function item({ id, source, target, origin, time }) {
  const texts = element(
    "div",
    { title: `${origin}, ${new Date(time).toLocaleString()}` },
    element("span", { className: "quiet", dir: "auto" }, source),
    element("span", { dir: "auto" }, target),
  );
  return element("li", {}, texts, linkButton("Undo", () => undo(id)));
}

async function importMemory(file) {
  const status = byId("import-status");
  status.textContent = `Reading ${file.name}…`;
  let [report, unread] = [null, ""];
  try {
    const response = await send("POST", `import?${new URLSearchParams({ name: file.name })}`, file);
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let part; !(part = await reader.read()).done; ) {
      const lines = (unread + part.value).split("\n");
      unread = lines.pop();
      if (lines.length) report = JSON.parse(lines.at(-1));
      if (report) status.textContent = `${report.done} of ${report.total}, ${report.seconds_left} s left`;
    }
  } finally {
    const undoAll = () => undo(report.first, report.last).then(() => status.replaceChildren());
    status.textContent = report ? `Imported ${report.done} of ${report.total} pairs. ` : "";
    if (report) status.append(linkButton("Undo the import", undoAll));
  }
  await changed();
  if (report?.error) throw new Error(report.error);
}

byId("search").oninput = reporting(refreshHistory);
byId("export").onclick = reporting(() => save("post-edits.tmx", `${profile}.tmx`));
onFileChosen(byId("import"), byId("import-file"), importMemory);
