// The models' lists for one page, side by side: equally long, and without editors' pins.

import { relatedService } from "../api.js";
import { h } from "../dom.js";
import { say } from "../language.js";
import { emptyList, pageLink, score, troubleNotice } from "../parts.js";
import { homeView } from "./home.js";
import { hiddenPage, hiddenPageView } from "./missing.js";
import { models, pageHeading } from "./page.js";

const RELATED = 10;

export async function compareView(parameters, signal) {
  const title = parameters.get("title");
  if (!title) return homeView(parameters, signal);
  const hidden = await hiddenPage(title, signal);
  if (hidden) return hiddenPageView(hidden);
  const page = await relatedService("GetPage", { title }, signal);
  // Each list is asked for as readers get it, and again without the model's cut-off.
  const requests = models()
    .map((model) => ({ title: page.id, model, k: RELATED, ignore_pins: true }))
    .flatMap((request) => [request, { ...request, min_score: 0 }]);
  const { results } = await relatedService("BatchRelatedTitles", { requests }, signal);
  const inDefault = new Set(results[0].list?.related.map(({ id }) => id));
  const grid = h(
    "div.models",
    models().map((model, at) => modelCard(model, results[2 * at], results[2 * at + 1], inDefault)),
  );
  for (const type of ["mouseover", "focusin"]) grid.addEventListener(type, lightUpTwins);
  grid.addEventListener("mouseleave", lightUpTwins);
  const legend = h("p.aside.legend", h("span.dot"), say.compare.legend, ". ", say.compare.lead);
  return {
    title: `${page.title}: ${say.compare.tab}`,
    content: [pageHeading(page, "compare"), legend, grid],
  };
}

function modelCard(model, { list, error }, uncut, inDefault) {
  const shown = list?.related ?? [];
  const weak = (uncut.list?.related ?? []).filter(({ id }) => !shown.some((one) => one.id === id));
  const pages = [...shown, ...weak].slice(0, RELATED);
  const row = (page, at) =>
    h(
      at < shown.length ? "li" : "li.weak",
      { "data-page": page.id },
      inDefault.has(page.id)
        ? h("span.dot", { role: "img", "aria-label": say.compare.legend })
        : h("span.dot.off"),
      pageLink(page, { view: "compare", among: pages }),
      at >= shown.length && h("span.unseen", say.compare.weak),
      model !== "rnd" && score(page.score, model),
    );
  return h(
    "section.card",
    { "data-model": model },
    h("h2", say.models[model].name),
    h("p.aside", say.models[model].about),
    error && troubleNotice({ kind: "internal", message: error.message }),
    list && (pages.length ? h("ol.plain", pages.map(row)) : emptyList(list.note)),
    pages.length > 0 && pages.length < RELATED && h("p.aside", say.compare.noMore),
    h("p.aside.option", say.compare.option, h("code", model)),
  );
}

/** Show where the page under the pointer stands in the other lists. */
function lightUpTwins({ target, currentTarget }) {
  const page = target.closest("[data-page]")?.dataset.page;
  for (const row of currentTarget.querySelectorAll("[data-page]")) {
    row.classList.toggle("lit", row.dataset.page === page);
  }
}
