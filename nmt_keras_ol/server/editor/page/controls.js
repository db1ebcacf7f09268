// Buttons that act once, and notices, so that no failure is lost in the console.

import { byId, element } from "./dom.js";

const NOTICE_MS = 12_000;
const notices = new Map();

// A later notice replaces one of the same `topic`. A fault stays until it is closed.
export function say(message, { topic = message, isFault = false, stays = isFault, actions = {} } = {}) {
  unsay(topic);
  const close = () => notices.get(topic) === notice && unsay(topic);
  const buttons = Object.entries(actions).map(([label, action]) =>
    button(label, () => {
      close();
      return action();
    }),
  );
  const notice = element(
    "div",
    { className: isFault ? "notice fault" : "notice", role: isFault ? "alert" : "status" },
    element("span", { dir: "auto" }, message),
    ...buttons,
    button("×", close, { ariaLabel: "Close" }),
  );
  notice.onmousedown = (event) => event.target.closest("button") && event.preventDefault();
  notices.set(topic, notice);
  byId("notices").append(notice);
  if (!stays) setTimeout(close, NOTICE_MS);
}

export function unsay(topic) {
  notices.get(topic)?.remove();
  notices.delete(topic);
}

// Their buttons would act on another document.
export function unsayOffers() {
  for (const [topic, notice] of notices) if (notice.querySelectorAll("button").length > 1) unsay(topic);
}

export const reporting = (handler) => async (...values) => {
  try {
    await handler(...values);
  } catch (error) {
    if (error.name !== "AbortError") say(error.message, { topic: "fault", isFault: true });
  }
};

// The second click of a double click does nothing, and nor does one while the first is at work.
export function onClick(target, handler) {
  target.onclick = reporting(async (event) => {
    event.stopPropagation();
    if (event.detail > 1 || target.ariaBusy) return;
    target.ariaBusy = "true";
    try {
      await handler();
    } finally {
      target.ariaBusy = null;
    }
  });
  return target;
}

export function onSubmit(form, handler) {
  form.onsubmit = reporting(async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    try {
      await handler();
    } finally {
      form.ariaBusy = null;
    }
  });
}

export const button = (label, handler, properties = {}) =>
  onClick(element("button", { type: "button", className: "link", ...properties }, label), handler);

export function onFileChosen(opener, input, handler) {
  onClick(opener, () => input.click());
  input.onchange = reporting(async () => {
    const [file] = input.files;
    input.value = "";
    unsay("fault");
    if (file) await handler(file);
  });
}

// Each call abandons the one before it, so that an old answer never covers a newer one.
export function latest(load) {
  let controller;
  return reporting((...values) => {
    controller?.abort();
    controller = new AbortController();
    return load(controller.signal, ...values);
  });
}
