// The models' lists for one page, side by side.

import { relatedService } from "../api.js";
import { h } from "../dom.js";
import { say } from "../language.js";
import { emptyList, isPinned, pageLink, score, troubleNotice } from "../parts.js";
import { homeView } from "./home.js";
import { MODELS, pageHeading } from "./page.js";

const RELATED = 8;

export async function compareView(parameters, signal) {
  const title = parameters.get("title");
  if (!title) return homeView(parameters, signal);
  const requests = MODELS.map((model) => ({
    title,
    model,
    k: RELATED,
    reasons: model === "blend",
  }));
  const page = await relatedService("GetPage", { title }, signal);
  const { results } = await relatedService("BatchRelatedTitles", { requests }, signal);
  const inBlend = new Map(results[0].list?.related.map((other) => [other.id, other]));
  const grid = h(
    "div.models",
    MODELS.map((model, at) => modelCard(model, results[at], inBlend)),
  );
  for (const type of ["mouseover", "focusin"]) grid.addEventListener(type, lightUpTwins);
  grid.addEventListener("mouseleave", lightUpTwins);
  const legend = h("p.aside.legend", h("span.dot"), say.compare.legend);
  return {
    title: `${page.title}: ${say.compare.tab}`,
    content: [pageHeading(page, "compare"), grid, legend],
  };
}

function modelCard(model, { list, error }, inBlend) {
  const row = (page) =>
    h(
      "li",
      { "data-page": page.id },
      inBlend.has(page.id)
        ? h("span.dot", { role: "img", "aria-label": say.compare.legend })
        : h("span.dot.off"),
      pageLink(page, { view: "compare", among: list.related }),
      isPinned(inBlend.get(page.id))
        ? h("span.badge.pinned", say.reasons.pinned)
        : model !== "rnd" && score(page.score, model),
    );
  return h(
    "section.card",
    h("h2", say.models[model].name, h("code", model)),
    h("p.aside", say.models[model].about),
    error
      ? troubleNotice(error)
      : list.related.length
        ? h("ol.plain", list.related.map(row))
        : emptyList(list.note),
  );
}

/** Show where the page under the pointer stands in the other lists. */
function lightUpTwins({ target, currentTarget }) {
  const page = target.closest("[data-page]")?.dataset.page;
  for (const row of currentTarget.querySelectorAll("[data-page]")) {
    row.classList.toggle("lit", row.dataset.page === page);
  }
}
