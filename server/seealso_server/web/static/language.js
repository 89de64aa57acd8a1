// The language of the interface: the last one chosen, by `?lang=` or the button, else the browser's.

import { storedKey } from "./api.js";
import { h } from "./dom.js";
import { forGood } from "./browser_storage.js";
import en from "./words/en.js";
import tr from "./words/tr.js";

const WORDS = { en, tr };
const CHOICE = "seealso.language";

export let language;
export let say;

function use(code) {
  language = document.documentElement.lang = code;
  say = WORDS[code];
}

const named = new URLSearchParams(location.search).get("lang");
if (Object.hasOwn(WORDS, named)) forGood.setItem(CHOICE, named); // The next address will lack it.
use(
  [forGood.getItem(CHOICE), ...navigator.languages.map((tag) => tag.split("-")[0]), "en"].find(
    (code) => Object.hasOwn(WORDS, code),
  ),
);

/** A button that names the other language, switches to it and calls `redraw`. */
export function languageButton(redraw) {
  const other = language === "en" ? "tr" : "en";
  function onclick() {
    use(other);
    forGood.setItem(CHOICE, other);
    const url = new URL(location);
    url.searchParams.delete("lang");
    history.replaceState(history.state, "", url);
    redraw();
    document.getElementById("language").focus();
  }
  return h("button.quiet", { id: "language", lang: other, onclick }, WORDS[other].languageName);
}

export function number(value, digits = 0) {
  const places = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return value == null ? "–" : value.toLocaleString(language, places);
}

export function percent(share, digits = 0) {
  const style = { style: "percent", minimumFractionDigits: digits, maximumFractionDigits: digits };
  return share == null ? "–" : share.toLocaleString(language, style);
}

export function moment(seconds) {
  const style = { dateStyle: "medium", timeStyle: "short" };
  return new Date(1000 * seconds).toLocaleString(language, style);
}

export function troubleText(error) {
  if (error.kind === "unauthenticated" && !storedKey()) return say.key.missing;
  return say.errors[error.kind] ?? say.errors.internal;
}
