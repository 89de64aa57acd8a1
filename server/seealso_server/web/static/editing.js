// Editors' choices: making one, saying so, and taking it back.

import { pageService } from "./api.js";
import { fill, h } from "./dom.js";
import { say, troubleText } from "./language.js";
import { refresh } from "./navigation.js";

const TOAST_MS = 10_000;
let fading;

/** A choice is `{ kind, page, other }`, with `kind` as in "pin" and pages as `{ id, title }`. */
export async function listChoices(query, signal) {
  const { choices, more } = await pageService("ListChoices", query, signal);
  const short = (kind) => kind.replace("CHOICE_KIND_", "").toLowerCase();
  return { choices: choices.map((choice) => ({ ...choice, kind: short(choice.kind) })), more };
}

/** Make or undo a choice. A failure is shown, and gives false. */
export async function store(choice, undo = false) {
  try {
    await pageService("ApplyChanges", { changes: [change(choice, undo)] });
    return true;
  } catch (error) {
    toast(error.kind === "bad_input" ? error.message : troubleText(error), { trouble: true });
    return false;
  }
}

/** The same, then draw the view again and offer the way back. */
export async function choose(choice, undo = false) {
  if (!(await store(choice, undo))) return;
  const words = say.choices.kinds[choice.kind][undo ? "undone" : "done"];
  await refresh();
  toast(words((choice.other ?? choice.page).title), { back: () => choose(choice, !undo) });
}

/** Its id is that of its opposite too, so the focus stays on it when the view is drawn again. */
export function choiceButton(choice, made, place = "") {
  const { kind, page, other } = choice;
  const label = say.choices.kinds[kind][made ? "undo" : "make"];
  const attributes = {
    id: encodeURIComponent([place, kind, page.id, other?.id].join("\n")),
    "aria-label": `${label}: ${(other ?? page).title || (other ?? page).id}`,
    onclick: () => choose(choice, made),
  };
  return h("button.small", attributes, label);
}

export function toast(text, { back, trouble = false } = {}) {
  const place = document.getElementById("toast");
  const clear = () => place.replaceChildren();
  const undo = back && h("button.small", { onclick: back }, say.undo);
  fill(place, h(trouble ? "div.trouble" : "div", h("span", text), undo));
  clearTimeout(fading);
  fading = setTimeout(clear, TOAST_MS);
}

function change({ kind, page, other }, undo) {
  if (kind === "accepted" || kind === "rejected") {
    return {
      judge_link: { source: page.id, target: other.id, verdict: undo ? "undecided" : kind },
    };
  }
  return { [kind]: { page: page.id, other: other?.id, undo } };
}
