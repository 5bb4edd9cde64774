// Who he is at a gateway, which keeps nothing of him: the browser does.

/** What came after the # of the address: `room`, `ticket`, or both. */
function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const key of ["room", "ticket"]) {
    const value = given.get(key);
    if (value) sessionStorage.setItem(key, value);
  }
  history.replaceState(null, "", location.pathname);
  return given.size > 0;
}

export function arrive() {
  readAddress();
  // An address that is pasted into this tab differs only after the #, so the browser loads nothing.
  window.addEventListener("hashchange", () => readAddress() && location.reload());
}

function secret() {
  const kept = localStorage.getItem("secret");
  if (kept?.match(/^[0-9a-f]{64}$/)) return kept;
  const bytes = [...crypto.getRandomValues(new Uint8Array(32))];
  const made = bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
  localStorage.setItem("secret", made);
  return made;
}

/** The first command of a connection. */
export const opening = () => ({
  command: "open",
  secret: secret(),
  name: localStorage.getItem("name"),
  ticket: sessionStorage.getItem("ticket"),
});

/** @param {string | null} name */
export const keepName = (name) => (name ? localStorage.setItem("name", name) : localStorage.removeItem("name"));

/** Whether he has chosen a name, or his ticket may give him one. */
export const isKnown = () => !!(localStorage.getItem("name") ?? sessionStorage.getItem("ticket"));

/** The code of a room whose link he has followed, and which he has yet to join. */
export const invitation = () => sessionStorage.getItem("room");

export const dropInvitation = () => sessionStorage.removeItem("room");

/** @param {string} code */
export const linkTo = (code) => `${location.origin}${location.pathname}#room=${code}`;
