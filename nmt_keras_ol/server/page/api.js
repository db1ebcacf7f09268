// Requests to the server. The page's own address says which profile they are for.

import { byId, element } from "./dom.js";

const UPLOAD_MIB = 32;

export async function send(method, path, body) {
  const headers = {};
  if (localStorage.apiKey) headers.Authorization = `Bearer ${localStorage.apiKey}`;
  if (body instanceof Blob && body.size > UPLOAD_MIB * 2 ** 20) {
    throw new Error(`The file is over the limit of ${UPLOAD_MIB} MiB`);
  }
  if (body && !(body instanceof Blob)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await fetch(`api/${path}`, { method, headers, body }).catch(() => {
    throw new Error("The server does not answer. What you have typed is kept: try again.");
  });
  if (response.ok) return response;
  const { error = response.statusText } = await response.json().catch(() => ({}));
  if (error === "Invalid API key") {
    byId("key-form").hidden = false;
    byId("key").focus();
    throw new Error(localStorage.apiKey ? error : "");
  }
  throw new Error(error);
}

export const ask = async (...request) => (await send(...request)).json();

export async function save(path, name) {
  const href = URL.createObjectURL(await (await send("GET", path)).blob());
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
