// The site as a map: pages on one subject lie together, coloured by topic, with orphans ringed.

import { request } from "../api.js";
import { fill, h } from "../dom.js";
import { number, say } from "../language.js";
import { mapCanvas, topicColour } from "../map_canvas.js";
import { address, go } from "../navigation.js";
import { card, empty, heading, pageLink } from "../parts.js";

const LISTED = 30;

export async function mapView(parameters, signal) {
  const { pages: rows, topics, total } = await request("web/map", { signal });
  const top = heading(say.map.title, say.map.lead);
  if (!rows.length) return { title: say.map.title, content: [top, empty(say.map.none)] };
  const pages = rows.map(([id, title, x, y, topic, orphan]) => ({
    id,
    title,
    x,
    y,
    topic,
    orphan,
  }));

  const pointed = h("p.pointed", { role: "status" }, say.map.help);
  const map = mapCanvas(pages, topics, signal, {
    point: (page) => fill(pointed, page ? pageRow(page) : say.map.help),
    open: (page) => go(address("page", { title: page.id })),
  });
  const onlyOrphans = h("input", {
    id: "only-orphans",
    type: "checkbox",
    onchange: () => map.showOnlyOrphans(onlyOrphans.checked),
  });
  const zoom = (label, name, factor) =>
    h("button.small", { "aria-label": name, onclick: () => map.zoom(factor) }, label);
  const controls = h(
    "div.filters",
    h("label", onlyOrphans, h("span.ring"), say.map.onlyOrphans),
    h(
      "span.actions",
      zoom("+", say.map.zoomIn, 1.6),
      zoom("−", say.map.zoomOut, 1 / 1.6),
      h("button.small", { onclick: () => map.fit(pages) }, say.map.whole),
    ),
    pages.length < total && h("span", say.map.sampled(number(pages.length), number(total))),
  );
  const content = [
    top,
    h(
      "div.columns",
      h("section.card", controls, map.canvas, pointed),
      card(
        say.map.topics,
        h(
          "div.topics",
          topics.map((topic, at) => topicRow(topic, at, pages, map)),
        ),
      ),
    ),
  ];
  return { title: say.map.title, content };
}

function pageRow(page) {
  return [pageLink(page), page.orphan && [" ", h("span.badge.pinned", say.map.orphan)]];
}

/** Opening it moves the map there and lists its pages, so that all of this works without a mouse. */
function topicRow(topic, at, pages, map) {
  const own = pages.filter((page) => page.topic === at);
  const orphans = own.filter((page) => page.orphan);
  const dot = h("span.dot");
  dot.style.background = dot.style.borderColor = topicColour(at);
  const list = h("ul.plain");
  function ontoggle({ target }) {
    if (!target.open) return;
    map.fit(own);
    const listed = new Set([...own.slice(0, LISTED / 2), ...orphans, ...own]);
    fill(
      list,
      [...listed].slice(0, LISTED).map((page) => h("li", pageRow(page))),
    );
  }
  const counts = h("small", " ", say.map.counts(own.length, orphans.length));
  return h(
    "details",
    { name: "topic", ontoggle },
    h("summary", dot, h("span", h("bdi", topic.name), counts)),
    list,
  );
}
