// The answers that the ranking is least sure of, for an editor to mark, and what marks have gained.

import { pageService, relatedService, request } from "../api.js";
import { toast } from "../choices.js";
import { fill, h } from "../dom.js";
import { judgedRow, sending } from "../judging.js";
import { number, say, troubleText } from "../language.js";
import { address, refresh } from "../navigation.js";
import { empty, pageLink, pager, score, wholeNumber } from "../parts.js";
import { curateHeading } from "./curate.js";

const KEYS = { g: "good", b: "bad" };

export async function reviewView(parameters, signal) {
  const from = wholeNumber(parameters.get("from"));
  await sending; // Else the last answer that was marked could come again.
  const [{ answers, more }, status] = await Promise.all([
    request(`web/review?from=${from}`, { signal }),
    relatedService("GetStatus", {}, signal),
  ]);
  const [counts, onward] = [h("b"), h("div")];
  const rows = answers.map((answer) => answerRow(answer, () => update().catch(() => {})));
  let asked = 0;

  /** Marked answers leave the queue, so the next ones come after those that were skipped. */
  async function update() {
    const turn = ++asked;
    const skipped = rows.filter((row) => !row.matches(".judged")).length;
    const next = address("review", { from: from + skipped });
    if (!onward.firstChild)
      fill(onward, pager(from > 0 && address("review"), more && next, say.first));
    onward.querySelector(".next")?.setAttribute("href", next);
    const { good, bad } = await request("web/marks", { signal });
    if (turn === asked) fill(counts, say.review.marked(number(good), number(bad)));
  }

  await update();
  rows[0]?.setAttribute("data-autofocus", "");
  const content = [
    curateHeading(
      "review",
      say.review.lead,
      h("button", { id: "learn", onclick: learn }, say.review.learn),
    ),
    h(
      "div.card.link-progress",
      { role: "status" },
      h("p", counts, " ", gain(status.teaching)),
      h("p.aside.keys", say.review.keys),
    ),
    h("section.card", rows.length ? h("ul.rows.answers", rows) : empty(say.review.none)),
    onward,
  ];
  return { title: say.review.tab, content };
}

/** What the last build learned from the site's own lists and its editors' choices. */
export function gain(teaching) {
  const { lists = 0, before, after, used } = teaching ?? {};
  if (before == null) return say.review.tooFew(number(lists));
  return say.review[used ? "gained" : "noGain"](number(lists), number(before, 3), number(after, 3));
}

function answerRow({ page, other, place, score: value }, judged) {
  const side = (label, one, among) =>
    h(
      "div",
      h("p.aside", label),
      h("h3", pageLink(one, { among })),
      h("p.excerpt", { dir: "auto" }, one.summary || one.excerpt),
    );
  return judgedRow({ page, other, keys: KEYS, judged }, (_, actions) => [
    h(
      "div.halves",
      side(say.review.page, page, [other]),
      side(say.review.answer(place), other, [page]),
    ),
    h("div.line", actions, score(value)),
  ]);
}

async function learn({ target }) {
  const here = location.href;
  target.disabled = true;
  toast(say.review.learning);
  try {
    await sending;
    await pageService("Rebuild", {});
    if (location.href === here) await refresh();
    toast(say.review.learned);
  } catch (error) {
    // A large site's build outlasts the call, and goes on.
    if (error.kind !== "deadline_exceeded") toast(troubleText(error), { trouble: true });
    target.disabled = false;
  }
}
