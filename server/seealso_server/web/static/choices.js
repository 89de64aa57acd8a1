// Editors' choices: making one, saying so, and taking it back.

import { pageService } from "./api.js";
import { fill, h } from "./dom.js";
import { say, troubleText } from "./language.js";
import { refresh } from "./navigation.js";

export const MOST_CHOICES = 1000;
const TOAST_MS = 10_000;
const VERDICTS = { accepted: "rejected", rejected: "accepted", good: "bad", bad: "good" };
const OPPOSITES = { ...VERDICTS, pin: "block", block: "pin" };
let fading;

/**
 * A choice is `{ kind, page, other }`, with `kind` as in "pin" and pages as `{ id, title }`.
 * One that covers all pages under a pattern has that as its `path`.
 */
export async function listChoices(query, signal) {
  const { choices, more, patterns } = await pageService("ListChoices", query, signal);
  const short = (kind) => kind.replace("CHOICE_KIND_", "").toLowerCase();
  const byPath = (query.offset ? [] : patterns).map(({ kind, path }) => ({
    kind,
    path,
    page: { id: path, title: path },
  }));
  return {
    choices: [...byPath, ...choices].map((choice) => ({ ...choice, kind: short(choice.kind) })),
    more,
  };
}

/**
 * Make or undo a choice, unless another editor has made the opposite one and it is not the one `seen`.
 * A failure is shown. Gives `{ stored }`, or `{ rival }` with the kind of the other editor's choice.
 */
export async function store(choice, undo = false, seen = null) {
  const { kind, page, other } = choice;
  const opposite = undo && !VERDICTS[kind] ? null : OPPOSITES[kind];
  const unless = (from, to) => ({
    unless: { kind: opposite, page: { id: from.id }, other: { id: to.id } },
  });
  const guards = opposite && opposite !== seen ? [unless(page, other)] : [];
  if (opposite === "pin") guards.push(unless(other, page)); // A block holds in both lists.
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
  const idle = choice.kind === "pin" && !undo && (await whyIdle(choice));
  const text = idle ? say.choices.idle[idle] : words((choice.other ?? choice.page).title);
  toast(text, { back: () => choose(choice, !undo, seen), trouble: Boolean(idle) });
}

async function whyIdle({ page, other }) {
  const query = { kind: "pin", page_id: page.id, k: MOST_CHOICES };
  const { choices } = await listChoices(query).catch(() => ({ choices: [] }));
  return choices.find((pin) => pin.page.id === page.id && pin.other.id === other.id)?.idle;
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

function change({ kind, page, other, path, sentence }, undo) {
  if (path) return { [kind]: { path, undo } };
  const verdict = undo ? "undecided" : kind;
  if (kind === "accepted" || kind === "rejected")
    return { judge_link: { source: page.id, target: other.id, verdict, sentence }, by_id: true };
  if (kind === "good" || kind === "bad")
    return { mark_answer: { page: page.id, other: other.id, mark: verdict }, by_id: true };
  return { [kind]: { page: page.id, other: other?.id, undo }, by_id: true };
}
