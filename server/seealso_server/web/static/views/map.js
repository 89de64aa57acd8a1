// The site as a map: pages on one subject lie together, coloured by topic, with orphans ringed.

import { request } from "../api.js";
import { fill, h } from "../dom.js";
import { number, say } from "../language.js";
import { mapCanvas, topicColour } from "../map_canvas.js";
import { address, go, keepInAddress } from "../navigation.js";
import { card, empty, heading, livePart, pageLink, waiting } from "../parts.js";

const PAUSE_MS = 150; // Browsers refuse a change of the address for each frame of a drag.

/** A large site's first map takes seconds, so the view does not wait for it. */
export async function mapView(parameters, leaving) {
  const load = async (signal) => drawn(await request("web/map", { signal }), parameters, signal);
  const { part, redraw } = livePart(waiting(say.map.loading), load, leaving);
  redraw();
  return { title: say.map.title, content: [heading(say.map.title, say.map.lead), part] };
}

function drawn({ pages: rows, topics, total }, parameters, signal) {
  if (!rows.length) return empty(say.map.none);
  const pages = rows.map(([id, title, x, y, topic, orphan]) => ({
    id,
    title,
    x,
    y,
    topic,
    orphan,
  }));

  const kept = Object.fromEntries(parameters);
  let pause;
  const write = () => signal.aborted || keepInAddress(kept);
  function keep(changed) {
    Object.assign(kept, changed);
    clearTimeout(pause);
    pause = setTimeout(write, PAUSE_MS);
  }

  const pointed = h("p.pointed", { role: "status" }, say.map.help);
  const map = mapCanvas(pages, topics, kept, signal, {
    point: (page) => fill(pointed, page ? pageRow(page) : say.map.help),
    open(page) {
      write();
      go(address("page", { title: page.id }));
    },
    openTopic(at) {
      list.children[at].open = false;
      list.children[at].firstChild.click();
    },
    moved: keep,
  });
  const list = h(
    "div.topics",
    topics.map((topic, at) => topicRow(topic, at, pages, map, kept, keep)),
  );
  const onlyOrphans = h("input", {
    id: "only-orphans",
    type: "checkbox",
    checked: Boolean(kept.orphans),
    onchange() {
      keep({ orphans: Number(onlyOrphans.checked) });
      map.redraw();
    },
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
  return h(
    "div.columns",
    h("section.card", controls, map.canvas, pointed),
    card(say.map.topics, list),
  );
}

function pageRow(page) {
  return [pageLink(page), page.orphan && [" ", h("span.badge.pinned", say.map.orphan)]];
}

/** Opening it moves the map there and lists its pages, so that all of this works without a mouse. */
function topicRow(topic, at, pages, map, kept, keep) {
  const own = pages.filter((page) => page.topic === at);
  const orphans = own.filter((page) => page.orphan);
  const dot = h("span.dot");
  dot.style.background = dot.style.borderColor = topicColour(at);
  const list = h("ul.plain");
  const place = String(at + 1);
  function ontoggle({ target }) {
    fill(list, target.open && own.map((page) => h("li", pageRow(page))));
    if (target.open) target.parentElement.scrollTop = target.offsetTop;
    if (target.open || kept.topic === place) keep({ topic: target.open && place });
  }
  const onclick = ({ currentTarget }) => currentTarget.parentElement.open || map.fit(own);
  if (kept.topic === place && !kept.zoom) map.fit(own);
  const counts = h("small", " ", say.map.counts(own.length, orphans.length));
  return h(
    "details",
    { name: "topic", open: kept.topic === place, ontoggle },
    h("summary", { onclick }, dot, h("span", h("bdi", topic.name), counts)),
    list,
  );
}
