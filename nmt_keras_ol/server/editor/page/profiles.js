// The profiles. Each has its own address, so the one that is named is always the one that learns.

import { ask, send } from "./api.js";
import { latest, onClick, onSubmit, reporting } from "./controls.js";
import { byId, counted, element, on } from "./dom.js";
import { eraseDocument, eraseProfile } from "./erasing.js";
import { whenSaved } from "./queue.js";

const ROOT = location.pathname.replace(/\/p\/[^/]+\/$/, "/");
const DEFAULT = "default";
const chooser = byId("profile");

export const profile = { name: "" };

// `root` is that of a pair of languages.
export async function goTo(name, root = ROOT) {
  await whenSaved();
  location.href = name === DEFAULT ? root : `${root}p/${encodeURIComponent(name)}/`;
}

export const listProfiles = latest(async (signal) => {
  const profiles = await ask("profiles", { signal });
  const names = [...new Set([...profiles.map(({ name }) => name), profile.name])];
  if (`${names}` !== `${[...chooser.options].map(({ value }) => value)}`) {
    chooser.replaceChildren(...names.map((value) => element("option", { value }, value)));
  }
  chooser.value = profile.name;
  const postEdits = profiles.find(({ name }) => name === profile.name)?.post_edits ?? 0;
  byId("count").textContent = postEdits.toLocaleString("en");
});

chooser.onchange = reporting(() => {
  const wanted = chooser.value;
  chooser.value = profile.name; // Until the other's page is open
  return goTo(wanted);
});

// A refusal is shown in the dialog, which would hide a notice.
function inDialog(name, act, prepare = () => {}) {
  const dialog = byId(`${name}-dialog`);
  const fault = dialog.querySelector(".fault");
  onClick(byId(name), async () => {
    dialog.querySelector("form").reset();
    fault.textContent = "";
    await prepare();
    dialog.showModal();
  });
  onSubmit(dialog.querySelector("form"), () => act().catch((error) => (fault.textContent = error.message)));
}

const ownPath = () => `profiles/${encodeURIComponent(profile.name)}`;

async function sayWhatGoes() {
  const parts = (await send("GET", ownPath())).map(({ pair, post_edits, documents }) =>
    `${counted(post_edits, "post-edit")} and ${counted(documents.length, "document")} in ${pair}`);
  byId("doomed").textContent = parts.length ? `${profile.name}, with its ${parts.join(", and ")}` : profile.name;
}

async function deleteProfile() {
  await whenSaved();
  const documents = (await send("GET", ownPath())).flatMap((each) => each.documents);
  // One that the server does not have may still have text in this browser.
  await send("DELETE", ownPath()).catch((error) => error.status === 404 || Promise.reject(error));
  eraseProfile(profile.name);
  documents.forEach(eraseDocument);
  location.replace(ROOT);
}

inDialog("new-profile", async () => {
  const { name } = await send("POST", "profiles", { body: { name: byId("profile-name").value } });
  await goTo(name);
});
inDialog("delete-profile", deleteProfile, sayWhatGoes);
on("learned", listProfiles);
