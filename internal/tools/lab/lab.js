// @ts-check
// The server makes every view. This only fetches the next one, and keeps the URL and the focus.
"use strict";

const form = /** @type {HTMLFormElement} */ (document.querySelector("form"));
const announcement = /** @type {HTMLElement} */ (document.getElementById("announcement"));

/** @type {AbortController | undefined} */
let pending;
/** @type {number | undefined} */
let typing;

/** @returns {HTMLElement} */
function result() {
  return /** @type {HTMLElement} */ (document.getElementById("result"));
}

/** @returns {URLSearchParams} */
function settings() {
  const controls = /** @type {HTMLInputElement[]} */ ([...form.querySelectorAll("[name]")]);
  return new URLSearchParams(controls.map((control) => [control.name, control.value]));
}

/**
 * Shows the view for the form's settings, or the one that a button leads to.
 * @param {string} [link]
 * @returns {Promise<void>}
 */
async function show(link) {
  pending?.abort();
  const { signal } = (pending = new AbortController());
  result().setAttribute("aria-busy", "true");
  try {
    const response = await fetch(link ?? form.action, link ? { signal } : { signal, method: "POST", body: settings() });
    const text = await response.text();
    replace(new DOMParser().parseFromString(text, "text/html"), text, link !== undefined);
  } catch {
    if (!signal.aborted) {
      complain("The lab does not answer. If it has ended, start mdsync lab again, and use its new URL.");
    }
  }
}

/**
 * @param {Document} next
 * @param {string} text  the same, as it came
 * @param {boolean} byButton  which may have changed some settings
 * @returns {void}
 */
function replace(next, text, byButton) {
  const made = next.getElementById("result");
  if (!made) {
    complain(text);
    return;
  }
  for (const control of byButton ? next.querySelectorAll("input") : []) {
    /** @type {HTMLInputElement} */ (document.getElementById(control.id)).value = control.value;
  }
  const focused = result().contains(document.activeElement) ? document.activeElement?.id : "";
  result().replaceWith(made);
  if (focused) {
    document.getElementById(focused)?.focus({ preventScroll: true });
  }
  announcement.textContent = made.querySelector(".verdict, .warning")?.textContent ?? "";
  history.replaceState(null, "", made.dataset.link || form.action);
}

/**
 * @param {string} message
 * @returns {void}
 */
function complain(message) {
  const note = Object.assign(document.createElement("p"), { className: "note warning", textContent: message });
  result().replaceChildren(note);
  result().removeAttribute("aria-busy");
  announcement.textContent = message;
}

form.addEventListener("input", (event) => {
  const typed = /** @type {Element} */ (event.target).matches("textarea, .field input");
  clearTimeout(typing);
  typing = setTimeout(() => show(), typed ? 300 : 0);
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  show();
});

document.addEventListener("click", (event) => {
  const button = /** @type {Element} */ (event.target).closest(".buttons a[href]");
  if (button instanceof HTMLAnchorElement && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    show(button.href);
  }
});

document.addEventListener("keydown", (event) => {
  const needsKeys = /** @type {Element} */ (event.target).matches("input, select, textarea, .wide");
  const button = document.querySelector(`.buttons a[href][data-key="${CSS.escape(event.key)}"]`);
  if (button instanceof HTMLAnchorElement && !needsKeys && !event.ctrlKey && !event.metaKey && !event.altKey) {
    event.preventDefault();
    show(button.href);
  }
});
