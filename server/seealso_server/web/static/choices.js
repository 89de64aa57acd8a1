// Editors' choices: making one, saying so, and taking it back.

import { pageService } from "./api.js";
import { fill, h } from "./dom.js";
import { say, troubleText } from "./language.js";
import { refresh } from "./navigation.js";

const TOAST_MS = 10_000;
const OPPOSITES = { accepted: "rejected", rejected: "accepted", pin: "block", block: "pin" };
const isVerdict = (kind) => kind === "accepted" || kind === "rejected";
let fading;

/** A choice is `{ kind, page, other }`, with `kind` as in "pin" and pages as `{ id, title }`. */
export async function listChoices(query, signal) {
  const { choices, more } = await pageService("ListChoices", query, signal);
  const short = (kind) => kind.replace("CHOICE_KIND_", "").toLowerCase();
  return { choices: choices.map((choice) => ({ ...choice, kind: short(choice.kind) })), more };
}

/**
 * Make or undo a choice, unless another editor has made the opposite one and it is not the one `seen`.
 * A failure is shown. Gives `{ stored }`, or `{ rival }` with the kind of the other editor's choice.
 */
export async function store(choice, undo = false, seen = null) {
  const { kind, page, other } = choice;
  const opposite = undo && !isVerdict(kind) ? null : OPPOSITES[kind];
  const guards =
    opposite && opposite !== seen
      ? [{ unless: { kind: opposite, page: { id: page.id }, other: { id: other.id } } }]
      : [];
  try {
    await pageService("ApplyChanges", { changes: [...guards, change(choice, undo)] });
    return { stored: true };
  } catch (error) {
    if (error.kind === "not_ready" && guards.length) {
      toast(say.choices.rival[opposite](other.title), { trouble: true });
      return { rival: opposite };
    }
    const text = { bad_input: error.message, permission_denied: say.key.readOnly }[error.kind];
    toast(text ?? troubleText(error), { trouble: true });
    return {};
  }
}

/** The same, then draw the view again, if it is still there, and offer the way back. */
export async function choose(choice, undo = false, seen = null) {
  const here = location.href;
  const { stored, rival } = await store(choice, undo, seen);
  if ((stored || rival) && location.href === here) await refresh();
  if (!stored) return;
  const words = say.choices.kinds[choice.kind][undo ? "undone" : "done"];
  toast(words((choice.other ?? choice.page).title), { back: () => choose(choice, !undo, seen) });
}

/** Its id is that of its opposite too, so the focus stays on it when the view is drawn again. */
export function choiceButton(choice, made, { place = "", seen = null } = {}) {
  const { kind, page, other } = choice;
  const label = say.choices.kinds[kind][made ? "undo" : "make"];
  const attributes = {
    id: encodeURIComponent([place, kind, page.id, other?.id].join("\n")),
    "aria-label": `${label}: ${(other ?? page).title || (other ?? page).id}`,
    onclick: () => choose(choice, made, seen),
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
  if (isVerdict(kind)) {
    return {
      judge_link: { source: page.id, target: other.id, verdict: undo ? "undecided" : kind },
    };
  }
  return { [kind]: { page: page.id, other: other?.id, undo } };
}
