// The readers' page of a study. The invitation is the address's fragment, which no server logs.

import { request } from "./api.js";
import { fill, h, ignoreDoubleClicks } from "./dom.js";
import { languageButton, number, say, troubleText } from "./language.js";

const RATINGS = [1, 2, 3, 4];
const PATIENCE_MS = 8000;

const main = document.querySelector("main");
let sheet = null;
let trouble = null;
let waiting = false;

function ask(path, body) {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  return request(`web/study/${path}`, { key: location.hash.slice(1), body, signal });
}

/** Show the sheet that `work` gives. If it fails, the pair stays, so no answer is lost. */
async function turnTo(work) {
  if (waiting) return;
  waiting = true;
  main.setAttribute("aria-busy", "true");
  const before = sheet?.question?.pair;
  try {
    sheet = await work();
    trouble = null;
  } catch (error) {
    trouble = error;
  }
  waiting = false;
  if (trouble?.kind === "unauthenticated") sheet = null;
  draw();
  if (sheet?.question?.pair !== before) scrollTo(0, 0);
}

const load = (place = 0) => turnTo(() => ask(`sheet?number=${place}`));
const rate = (rating) => turnTo(() => send(sheet.question, rating));

async function send({ pair, number: place }, rating) {
  const online = navigator.onLine;
  try {
    return await ask("answer", { pair, rating });
  } catch (error) {
    if (["bad_input", "not_ready", "unauthenticated"].includes(error.kind)) return ask("sheet");
    // It may be only the reply that was lost, so the server is asked what it has.
    const stored = (await ask(`sheet?number=${place}`).catch(() => null))?.question;
    if (stored?.pair === pair && stored.answered && stored.rating === rating) return ask("sheet");
    // A request that timed out may still be waiting its turn.
    const refused = stored ? error.kind !== "deadline_exceeded" : !online;
    throw Object.assign(error, { fate: refused ? "notSaved" : "unconfirmed" });
  }
}

function back() {
  const place = sheet.question ? sheet.question.number - 1 : sheet.total;
  if (place > 0 && !sheet.closed) load(place);
}

function forward() {
  if (sheet.question?.answered) load(sheet.question.number + 1);
}

function draw() {
  const focused = document.activeElement.id;
  document.title = say.study.title;
  fill(
    document.querySelector(".masthead"),
    h("span.brand", h("img", { src: "static/icon.svg", alt: "" }), say.study.title),
    h("div.tools", languageButton(draw)),
  );
  fill(main, sheet?.question ? question(sheet.question) : ending()).removeAttribute("aria-busy");
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

function question({ number: place, target, other, answered, rating }) {
  const choice = (value) =>
    h(
      "button.rating",
      { id: `rate-${value}`, "aria-pressed": String(rating === value), onclick: () => rate(value) },
      h("b", value),
      " ",
      h("span", say.study.scale[value - 1]),
    );
  const skipped = String(answered && rating === null);
  return [
    h(
      "div.progress",
      h("h1", say.study.question),
      h("span.aside", { role: "status" }, say.study.place(number(place), number(sheet.total))),
      h("progress", { max: sheet.total, value: sheet.answered, "aria-label": say.study.progress }),
    ),
    h("div.pair", passage(say.study.target, target), passage(say.study.other, other)),
    h(
      "div.answers",
      trouble &&
        h(
          "p.notice.trouble",
          { role: "alert" },
          say.study[trouble.fate],
          " ",
          troubleText(trouble),
        ),
      h("div.scale", { role: "group", "aria-label": say.study.question }, RATINGS.map(choice)),
      h(
        "div.others",
        h("button.quiet", { id: "back", disabled: place === 1, onclick: back }, say.study.back),
        answered && h("button.quiet", { id: "forward", onclick: forward }, say.next),
        h("span.aside.keys", say.study.keys),
        h(
          "button.quiet",
          { id: "skip", "aria-pressed": skipped, onclick: () => rate(null) },
          say.study.skip,
        ),
      ),
    ),
  ];
}

function passage(role, { title, paragraphs }) {
  const text = paragraphs.map((paragraph) => h("p", paragraph));
  return h(
    "article.card",
    h("p.role", role),
    h("h2", { lang: sheet.language }, h("bdi", title)),
    text.length
      ? h(
          "div.text",
          { lang: sheet.language, dir: "auto", tabindex: 0, role: "region", "aria-label": title },
          text,
        )
      : h("p.aside", say.study.noText),
  );
}

function ending() {
  const message = ([title, text], button) =>
    h("div.card.ending", h("h1", title), h("p.lead", text), button);
  if (trouble?.kind === "unauthenticated") return message(say.study.invalid);
  if (trouble)
    return message(
      [say.trouble, troubleText(trouble)],
      h("button", { onclick: () => load() }, say.retry),
    );
  if (sheet.closed) return message(say.study.closed);
  return message(
    say.study.done,
    sheet.total > 0 && h("button", { id: "back", onclick: back }, say.study.review),
  );
}

document.addEventListener("keydown", (event) => {
  // A held key would rate pairs that nobody has read.
  if (event.repeat && event.key === "Enter") event.preventDefault();
  if (!sheet || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "ArrowLeft") back();
  else if (event.key === "ArrowRight") forward();
  else if (sheet.question && event.key === "0") rate(null);
  else if (sheet.question && RATINGS.includes(Number(event.key))) rate(Number(event.key));
});

addEventListener("hashchange", () => location.reload()); // Another reader's link, in the same tab.
ignoreDoubleClicks();
load();
