// What this browser keeps of a profile or a document goes when that is deleted.

const KEY_OF_A_PAGE = /^(?:pasted|edits )(?:.*\/p\/([^/]+)|.*)\/(?: \w+)?$/;

// Its pasted text and unsent edits, in any pair of languages
export function eraseProfile(name) {
  for (const storage of [localStorage, sessionStorage]) {
    for (const key of Object.keys(storage)) {
      const page = key.match(KEY_OF_A_PAGE);
      if (page && decodeURIComponent(page[1] ?? "default").normalize() === name) storage.removeItem(key);
    }
  }
}

export function eraseDocument(id) {
  for (const key of Object.keys(localStorage)) {
    if (key === `active/${id}` || key.startsWith(`draft/${id}/`)) localStorage.removeItem(key);
    if (!key.startsWith("edits ")) continue;
    const others = JSON.parse(localStorage.getItem(key)).filter((edit) => edit.document !== id);
    if (others.length) localStorage.setItem(key, JSON.stringify(others));
    else localStorage.removeItem(key);
  }
}
