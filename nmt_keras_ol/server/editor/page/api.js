// Requests to the server. The page's own address says which profile they are for.

import { byId, element, emit } from "./dom.js";

const UPLOAD_MIB = 32;
const PATIENCE_MS = 60_000;
const SLOW_MS = 1000;
const PAUSES_MS = [250, 500, 1000, 2000];

// `trouble` says why the last request failed, and `slow` counts those that are overdue.
export const connection = { trouble: "", slow: 0 };

// The same request may succeed later.
class Outage extends Error {}

function report(changes) {
  Object.assign(connection, changes);
  emit("connection");
}

function outage(trouble) {
  report({ trouble });
  return new Outage(trouble);
}

// One attempt. `read` takes the body, which can fail as the request can. Unless it
// `isAwaited`, the header does not say that it is slow.
export async function send(method, path, { body, signal, isAwaited = true, read = (answer) => answer.json() } = {}) {
  const [headers, key] = [{}, localStorage.apiKey];
  if (key) headers.Authorization = `Bearer ${key}`;
  if (body instanceof Blob && body.size > UPLOAD_MIB * 2 ** 20) {
    throw new Error(`The file is over the limit of ${UPLOAD_MIB} MiB`);
  }
  if (body && !(body instanceof Blob)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  let [response, content, isSlow] = [null, null, false];
  const timer = setTimeout(() => {
    isSlow = isAwaited;
    if (isSlow) report({ slow: connection.slow + 1 });
  }, SLOW_MS);
  try {
    response = await fetch(`api/${path}`, { method, headers, body, signal });
    content = await (response.ok ? read(response) : response.json().catch(() => ({})));
  } catch (error) {
    throw error.name === "AbortError" ? error : outage("The server does not answer");
  } finally {
    clearTimeout(timer);
    if (isSlow) report({ slow: connection.slow - 1 });
  }
  const message = response.ok ? "" : (content.error ?? `The server answered ${response.status}`);
  if (response.status >= 500) throw outage(message);
  if (message === "Invalid API key") throw askForKey(key);
  if (connection.trouble) report({ trouble: "" });
  if (message) throw Object.assign(new Error(message), { status: response.status });
  return content;
}

function askForKey(refused) {
  if (refused !== localStorage.apiKey) return new Outage("The API key has just changed: try again");
  byId("key-fault").textContent = refused ? "That key is wrong. It is the server's API_KEY." : "";
  if (!byId("key-dialog").open) {
    byId("key-dialog").showModal();
    byId("key").select();
  }
  return outage(refused ? "The API key is wrong" : "The server needs its API key");
}

// For a request that does no harm if it arrives twice: it is repeated until it is answered.
export async function insist(attempt, signal) {
  for (let failures = 0; ; failures++) {
    signal?.throwIfAborted();
    try {
      const answer = await attempt(AbortSignal.any([AbortSignal.timeout(PATIENCE_MS), signal].filter(Boolean)));
      signal?.throwIfAborted();
      return answer;
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, PAUSES_MS[failures] ?? PAUSES_MS.at(-1)));
  }
}

export const ask = (path, { signal, ...options } = {}) =>
  insist((limited) => send(options.body ? "POST" : "GET", path, { ...options, signal: limited }), signal);

export const query = (path, parameters) => `${path}?${new URLSearchParams(parameters)}`;

export async function save(path, name, signal) {
  const href = URL.createObjectURL(await send("GET", path, { signal, read: (answer) => answer.blob() }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
