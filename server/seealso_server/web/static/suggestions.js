// Link suggestions that an editor judges: A accepts, R rejects, U undoes, and J and K move.

import { store } from "./choices.js";
import { fill, h } from "./dom.js";
import { say } from "./language.js";
import { pageLink, score } from "./parts.js";
import { may } from "./session.js";

const MOVES = { j: 1, k: -1, ArrowDown: 1, ArrowUp: -1 };
const VERDICTS = { a: "accepted", r: "rejected" };
const judges = new WeakMap(); // Each row's answer to a key.

/** The sentence, with the words to link marked. `start` counts code points. */
export function mention({ sentence, words, start }) {
  if (!sentence) return h("p.mention.none", say.orphans.noMention);
  const at = [...sentence].slice(0, start).join("").length;
  const parts = [sentence.slice(0, at), h("mark", words), sentence.slice(at + words.length)];
  return h("p.mention", { dir: "auto" }, parts);
}

/** `end` is the end that the row names. `judged` is called after each verdict that is stored. */
export function suggestionRow(suggestion, end, judged) {
  const { source: page, target: other } = suggestion;
  let verdict = suggestion.verdict ?? null;
  let sending = Promise.resolve();
  const actions = h("span.actions");
  const row = h(
    "li.suggestion",
    { tabindex: may("write") && -1 },
    h(
      "div.line",
      h("h3", h("span.aside", say.orphans[end], " "), pageLink(suggestion[end])),
      actions,
      !verdict && score(suggestion.score),
    ),
    !verdict && mention(suggestion),
  );

  const button = (label, wanted, key) =>
    h(
      "button.small",
      {
        "aria-label": `${label}: ${page.title} → ${other.title}`,
        "aria-keyshortcuts": key,
        onclick: () => judge(wanted),
      },
      label,
    );

  function draw() {
    const hadFocus = actions.contains(document.activeElement);
    for (const kind of Object.values(VERDICTS)) row.classList.toggle(kind, kind === verdict);
    fill(
      actions,
      verdict
        ? [h("span.badge", say.choices.kinds[verdict].name), button(say.undo, null, "U")]
        : Object.entries(VERDICTS).map(([key, kind]) =>
            button(say.choices.kinds[kind].make, kind, key.toUpperCase()),
          ),
    );
    if (hadFocus) actions.querySelector("button").focus();
  }

  /** One after another, so that a quick undo follows the verdict that it takes back. */
  function judge(wanted) {
    sending = sending.then(async () => {
      if (wanted === verdict) return;
      const choice = { kind: wanted ?? verdict, page, other };
      const { stored, rival } = await store(choice, !wanted, verdict);
      verdict = stored ? wanted : (rival ?? verdict);
      draw();
      judged();
    });
  }

  if (may("write")) draw();
  judges.set(row, judge);
  return row;
}

let lastJudged = null;

document.addEventListener("keydown", (event) => {
  const { target, ctrlKey, metaKey, altKey, repeat } = event;
  if (!may("write") || ctrlKey || metaKey || altKey || target.matches("input, textarea, select"))
    return;
  const rows = [...document.querySelectorAll(".suggestion")];
  const row = target.closest(".suggestion");
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const move = (by) => rows[rows.indexOf(row) + by]?.focus();
  if (Object.hasOwn(MOVES, key) && rows.length && (row || key.length === 1))
    move(row ? MOVES[key] : 1);
  else if (!row || repeat)
    return; // A held key would judge links that nobody has read.
  else if (Object.hasOwn(VERDICTS, key)) {
    judges.get((lastJudged = row))(VERDICTS[key]);
    move(1);
  } else if (key === "u") {
    const undone =
      row.matches(".accepted, .rejected") || !lastJudged?.isConnected ? row : lastJudged;
    judges.get(undone)(null);
    undone.focus();
  } else return;
  event.preventDefault();
});
