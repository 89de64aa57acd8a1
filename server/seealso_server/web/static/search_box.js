// A field that offers titles as you type: a combobox with a list, after WAI-ARIA's pattern.

import { relatedService } from "./api.js";
import { fill, h } from "./dom.js";
import { say, troubleText } from "./language.js";
import { address, go } from "./navigation.js";
import { pageName } from "./parts.js";

const OFFERS = 8;
const PAUSE_MS = 80;

/**
 * `pick` gets the chosen page; `enter` gets the text when Enter is pressed with none chosen.
 * `find(text, signal)` gives what to offer.
 */
export function searchBox({
  id,
  label,
  value = "",
  autofocus = false,
  find = findTitles,
  pick = (page) => go(address("page", { title: page.id })),
  enter = (text) => go(address("search", { q: text, open: 1 })),
}) {
  let offers = [];
  let active = -1;
  let asking = new AbortController();
  let pause;

  const list = h("ul", { id: `${id}-offers`, role: "listbox", "aria-label": label });
  const note = h("p", { role: "status" });
  const popup = h(
    "div.offers",
    { hidden: true, onmousedown: (e) => e.preventDefault() },
    list,
    note,
  );
  const input = h("input", {
    id,
    value,
    type: "search",
    role: "combobox",
    placeholder: label,
    "data-autofocus": autofocus,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    "aria-label": label,
    "aria-autocomplete": "list",
    "aria-expanded": "false",
    "aria-controls": list.id,
    oninput,
    onkeydown,
    onblur: close,
  });

  function oninput() {
    stopAsking();
    highlight(-1);
    if (input.value.trim()) pause = setTimeout(ask, PAUSE_MS);
    else close();
  }

  async function ask() {
    const { signal } = (asking = new AbortController());
    try {
      const titles = await find(input.value.trimStart(), signal);
      if (signal.aborted) return;
      offer(titles, titles.length ? "" : say.search.nothing);
    } catch (error) {
      if (!signal.aborted) offer([], troubleText(error));
    }
  }

  function offer(pages, words = "") {
    offers = pages;
    const option = (page, at) =>
      h(
        "li",
        { id: `${id}-${at}`, role: "option", onclick: () => choose(page) },
        pageName(page, pages),
      );
    fill(list, pages.map(option));
    fill(note, words);
    popup.hidden = !pages.length && !words;
    input.setAttribute("aria-expanded", String(pages.length > 0));
    highlight(-1);
  }

  function highlight(at) {
    active = at;
    [...list.children].forEach((item, n) => item.setAttribute("aria-selected", String(n === at)));
    if (at < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", list.children[at].id);
  }

  function onkeydown(event) {
    if (event.key === "Escape" && !popup.hidden) close();
    else if (event.key === "ArrowDown" && offers.length) highlight((active + 1) % offers.length);
    else if (event.key === "ArrowDown") oninput();
    else if (event.key === "ArrowUp" && offers.length)
      highlight((active > 0 ? active : offers.length) - 1);
    else return;
    event.preventDefault();
  }

  function onsubmit(event) {
    event.preventDefault();
    if (active >= 0) return choose(offers[active]);
    close();
    if (input.value.trim()) enter(input.value.trim());
  }

  function choose(page) {
    close();
    pick(page);
  }

  function stopAsking() {
    clearTimeout(pause);
    asking.abort();
  }

  function close() {
    stopAsking();
    offer([]);
  }

  return h("form.search", { role: "search", "aria-label": label, onsubmit }, input, popup);
}

export async function findTitles(prefix, signal) {
  return (await relatedService("SearchTitles", { prefix, k: OFFERS }, signal)).titles;
}

/** The one page with this title, or else this alias: as typed, or apart from case, or from accents. */
export function onlyNamed(text, pages) {
  const spaced = (name) => name.normalize().trim().replace(/\s+/g, " ");
  const lower = (name) => spaced(name).toLowerCase().replaceAll("i\u0307", "i");
  const plain = (name) => lower(name).normalize("NFD").replace(/\p{M}/gu, "").replaceAll("ı", "i");
  const bare = (name) => plain(name).replace(/[\s/_–-]+/g, " ");
  for (const fold of [spaced, lower, plain, bare]) {
    for (const field of ["title", "alias"]) {
      const named = pages.filter((page) => page[field] && fold(page[field]) === fold(text));
      if (named.length) return named.length === 1 ? named[0] : null;
    }
  }
  return null;
}
