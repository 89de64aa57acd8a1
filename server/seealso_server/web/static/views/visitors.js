// What visitors do: the pages that are trending, and how often lists are clicked.

import { eventService } from "../api.js";
import { barTable } from "../charts.js";
import { h } from "../dom.js";
import { number, percent, say } from "../language.js";
import { address, go } from "../navigation.js";
import { card, empty, figures, heading, pageLink } from "../parts.js";
import { may } from "../session.js";

const TRENDING = 20;

export async function visitorsView(parameters, signal) {
  const category = parameters.get("category") ?? "";
  const [{ items }, status, clicks] = await Promise.all([
    eventService("Trending", { k: TRENDING, categories: category ? [category] : [] }, signal),
    may("ratings") && eventService("GetEventsStatus", {}, signal),
    may("ratings") && eventService("GetClickThrough", {}, signal),
  ]);
  const content = [
    heading(say.visitors.tab, say.visitors.lead),
    status &&
      figures([
        [number(status.events), say.visitors.events],
        [number(status.visitors), say.visitors.tab],
        [number(status.impressions), say.visitors.lists],
      ]),
    h(
      "div.halves",
      trendingCard(items, category),
      card(say.visitors.clicks, clicks ? clickThrough(clicks) : empty(say.key.needed.ratings)),
    ),
  ];
  return { title: say.visitors.tab, content };
}

function trendingCard(items, category) {
  const field = h("input", { id: "category", type: "search", value: category });
  function onsubmit(event) {
    event.preventDefault();
    go(address("visitors", { category: field.value.trim() }), { keepPlace: true });
  }
  const row = ({ item, title, page, visitors }) => [
    page ? pageLink({ id: page, title }) : h("bdi", title || item),
    visitors,
  ];
  return card(
    say.visitors.trending,
    h("p.aside", say.visitors.trendingAbout),
    h("form.filters", { onsubmit }, h("label", say.visitors.category, field)),
    items.length
      ? barTable([say.health.page, say.visitors.tab], items.map(row))
      : empty(say.visitors.noneTrending),
  );
}

function clickThrough({ models, comparison }) {
  if (!models.length) return empty(say.visitors.noClicks);
  const share = (value) => percent(value, 1);
  const name = (model) => say.models[model]?.name ?? model;
  const part = ({ model, lists, rate, low, high, positions }) => [
    h("h3", name(model)),
    h("p.aside", say.visitors.rate(share(rate), number(lists), share(low), share(high))),
    barTable(
      [say.visitors.position, say.visitors.clicked],
      positions.map((one) => [number(one.position), one.rate]),
      share,
    ),
  ];
  const verdict = ({ first, second, difference, low, high }) => [
    say.visitors.compared(
      name(first),
      name(second),
      ...[difference, low, high].map((x) => number(100 * x, 1)),
    ),
    low <= 0 && high >= 0 && [" ", say.visitors.undecided],
  ];
  return [comparison && h("p.notice", verdict(comparison)), models.map(part)];
}
