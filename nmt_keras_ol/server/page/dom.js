// Users' text only ever enters the page as text nodes.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function say(message = "") {
  byId("message").textContent = message;
  byId("message").hidden = !message;
}

// An event handler whose failure is shown, not lost in the console.
export const reporting = (handler) => async (event) => {
  try {
    await handler(event);
  } catch (error) {
    say(error.message);
  }
};

export const linkButton = (label, handler) =>
  element("button", { className: "link", onclick: reporting(handler) }, label);

export function onFileChosen(button, input, handler) {
  button.onclick = () => input.click();
  input.onchange = reporting(async () => {
    const [file] = input.files;
    say();
    try {
      if (file) await handler(file);
    } finally {
      input.value = "";
    }
  });
}
