// Rows that an editor judges: a key for each verdict, U to undo, and J and K to move.

import { store } from "./choices.js";
import { fill, h } from "./dom.js";
import { say } from "./language.js";
import { may } from "./session.js";

const MOVES = { j: 1, k: -1, ArrowDown: 1, ArrowUp: -1 };
const controls = new WeakMap(); // Each row's keys, and what they do.
const ownVerdicts = []; // The latest last, each with its row and its way back.
let landed = null; // The row to which a verdict or an undo took the focus.

/** Verdicts are sent one after another, so that a quick undo follows the one that it takes back. */
export let sending = Promise.resolve();
const inTurn = (action) => (sending = sending.then(action));

/**
 * `keys` gives the verdict of each key. `content(verdict, actions)` draws the row around its buttons,
 * and `judged` is called after each verdict. An accepted link is written into `sentence`.
 */
export function judgedRow({ page, other, sentence, keys, verdict = null, judged }, content) {
  const row = h("li.suggestion", { tabindex: may("write") && -1 });
  const button = (label, onclick, key) =>
    h(
      "button.small",
      {
        "aria-label": `${label}: ${page.title} → ${other.title}`,
        "aria-keyshortcuts": key.toUpperCase(),
        onclick,
      },
      label,
    );

  function draw() {
    const hadFocus = row !== document.activeElement && row.contains(document.activeElement);
    row.className = verdict ? `suggestion judged ${verdict}` : "suggestion";
    const actions = verdict
      ? [h("span.badge", say.choices.kinds[verdict].name), button(say.undo, takeBack, "u")]
      : Object.entries(keys).map(([key, kind]) =>
          button(say.choices.kinds[kind].make, () => judge(kind), key),
        );
    fill(row, content(verdict, may("write") && h("span.actions", actions)));
    if (hadFocus) row.querySelector("button").focus();
  }

  async function change(wanted) {
    if (wanted === verdict) return false;
    const choice = { kind: wanted ?? verdict, page, other, sentence };
    const { stored, rival } = await store(choice, !wanted, verdict);
    verdict = stored ? wanted : (rival ?? verdict);
    draw();
    judged();
    return stored;
  }

  function judge(wanted) {
    let before, stored;
    inTurn(async () => {
      before = verdict;
      stored = await change(wanted);
    });
    const undo = () => inTurn(() => stored && verdict === wanted && change(before));
    ownVerdicts.push({ row: (landed = row), undo });
  }

  function takeBack() {
    inTurn(() => change(null));
  }

  draw();
  controls.set(row, { keys, judge, takeBack });
  return row;
}

function land(element) {
  element?.focus();
  landed = document.activeElement.closest(".suggestion");
}

/** U takes back the editor's own last verdict. For any other, they first go to its row. */
function undo(row) {
  if (row?.matches(".judged") && row !== landed) return controls.get(row).takeBack();
  const last = ownVerdicts.pop();
  if (!last?.row.isConnected) return;
  last.undo();
  land(last.row);
}

document.addEventListener("focusin", ({ target }) => landed?.contains(target) || (landed = null));
document.addEventListener("keydown", (event) => {
  const { target, ctrlKey, metaKey, altKey, repeat } = event;
  const rows = [...document.querySelectorAll(".suggestion")];
  if (!may("write") || !rows.length || ctrlKey || metaKey || altKey) return;
  if (target.matches("input, textarea, select")) return;
  const row = target.closest(".suggestion");
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const stops = [...rows, ...document.querySelectorAll(".pager .next")];
  const beside = (by) => stops[stops.indexOf(row ?? target) + by];
  const { keys = {}, judge } = controls.get(row) ?? {};
  if (Object.hasOwn(MOVES, key) && (row || key.length === 1)) beside(MOVES[key])?.focus();
  else if (repeat)
    return; // A held key would judge rows that nobody has read.
  else if (key === "u") undo(row);
  else if (Object.hasOwn(keys, key)) {
    judge(keys[key]);
    land(beside(1));
  } else return;
  event.preventDefault();
});
