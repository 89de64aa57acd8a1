// The language of the interface: `?lang=`, else the last choice, else the browser's.

import { h } from "./dom.js";
import { forGood } from "./storage.js";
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

use(
  [
    new URLSearchParams(location.search).get("lang"),
    forGood.getItem(CHOICE),
    ...navigator.languages.map((tag) => tag.split("-")[0]),
    "en",
  ].find((code) => Object.hasOwn(WORDS, code)),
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

export function troubleText(error) {
  return say.errors[error.kind] ?? say.errors.internal;
}
