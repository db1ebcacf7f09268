// The profiles. Each has its own address, so the one that is named is always the one that learns.

import { ask, send } from "./api.js";
import { latest, onClick, onSubmit, reporting } from "./controls.js";
import { byId, counted, element, on } from "./dom.js";
import { whenSaved } from "./queue.js";

const ROOT = location.pathname.replace(/\/p\/[^/]+\/$/, "/");
const DEFAULT = "default";
const chooser = byId("profile");
let postEdits = 0;

export const profile = { name: "" };

async function goTo(name) {
  await whenSaved();
  location.href = name === DEFAULT ? ROOT : `${ROOT}p/${encodeURIComponent(name)}/`;
}

export const listProfiles = latest(async (signal) => {
  const profiles = await ask("profiles", { signal });
  const names = [...new Set([...profiles.map(({ name }) => name), profile.name])];
  if (`${names}` !== `${[...chooser.options].map(({ value }) => value)}`) {
    chooser.replaceChildren(...names.map((value) => element("option", { value }, value)));
  }
  chooser.value = profile.name;
  postEdits = profiles.find(({ name }) => name === profile.name)?.post_edits ?? 0;
  byId("count").textContent = postEdits.toLocaleString("en");
});

chooser.onchange = reporting(() => {
  const wanted = chooser.value;
  chooser.value = profile.name; // Until the other's page is open
  return goTo(wanted);
});

// A refusal is shown in the dialog, which would hide a notice.
function inDialog(name, act) {
  const dialog = byId(`${name}-dialog`);
  const fault = dialog.querySelector(".fault");
  onClick(byId(name), () => {
    dialog.querySelector("form").reset();
    fault.textContent = "";
    byId("doomed").textContent = `${profile.name}, with its ${counted(postEdits, "post-edit")}`;
    dialog.showModal();
  });
  onSubmit(dialog.querySelector("form"), () => act().catch((error) => (fault.textContent = error.message)));
}

inDialog("new-profile", async () => {
  const { name } = await send("POST", "profiles", { body: { name: byId("profile-name").value } });
  await goTo(name);
});
inDialog("delete-profile", async () => {
  await whenSaved();
  await send("DELETE", `profiles/${encodeURIComponent(profile.name)}`);
  location.href = ROOT;
});
on("learned", listProfiles);
