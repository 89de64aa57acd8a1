// What visitors do: the pages that are trending, and how often lists are clicked.

import { eventService } from "../api.js";
import { barTable } from "../charts.js";
import { h } from "../dom.js";
import { number, percent, say } from "../language.js";
import { keepInAddress } from "../navigation.js";
import { card, empty, figures, heading, liveField, livePart, pageLink } from "../parts.js";
import { may } from "../session.js";

const TRENDING = 20;

export async function visitorsView(parameters, signal) {
  const [trending, status, clicks] = await Promise.all([
    trendingCard(parameters.get("category") ?? "", signal),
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
      trending,
      card(say.visitors.clicks, clicks ? clickThrough(clicks) : empty(say.key.needed.ratings)),
    ),
  ];
  return { title: say.visitors.tab, content };
}

async function trendingCard(category, leaving) {
  const row = ({ item, title, page, visitors }) => [
    page ? pageLink({ id: page, title }) : h("bdi", title || item),
    visitors,
  ];
  async function table(signal) {
    const query = { k: TRENDING, categories: category ? [category] : [] };
    const { items } = await eventService("Trending", query, signal);
    return items.length
      ? barTable([say.health.page, say.visitors.tab], items.map(row))
      : empty(say.visitors.noneTrending);
  }
  const { part, redraw } = livePart(await table(leaving), table, leaving);
  const field = liveField({ id: "category", value: category }, (text) => {
    keepInAddress({ category: (category = text.trim()) });
    redraw();
  });
  return card(
    say.visitors.trending,
    h("p.aside", say.visitors.trendingAbout),
    h("div.filters", h("label", say.visitors.category, field)),
    part,
  );
}

function clickThrough({ models, comparison }) {
  if (!models.length) return empty(say.visitors.noClicks);
  const highest = Math.max(...models.flatMap(({ positions }) => positions.map(({ rate }) => rate)));
  const share = (value) => percent(value, 1);
  const name = (model) => say.models[model]?.name ?? model;
  const part = ({ model, lists, rate, low, high, positions }) => [
    h("h3", name(model)),
    h("p.aside", say.visitors.rate(share(rate), number(lists), share(low), share(high))),
    barTable(
      [say.visitors.position, say.visitors.clicked],
      positions.map((one) => [number(one.position), one.rate]),
      share,
      highest,
    ),
  ];
  /** The model that is ahead comes first, so that no figure has a sign to misread. */
  function verdict({ first, second, first_rate, second_rate, difference, low, high, winner }) {
    const sides = [
      [name(first), share(first_rate)],
      [name(second), share(second_rate)],
    ];
    const [[ahead, aheadRate], [behind, behindRate]] = difference > 0 ? sides.reverse() : sides;
    const lead = difference > 0 ? [difference, low, high] : [0 - difference, 0 - high, 0 - low];
    return h(
      "p",
      h("b", winner ? say.visitors.winner(name(winner)) : say.visitors.undecided),
      " ",
      say.visitors.compared(ahead, aheadRate, behind, behindRate),
      " ",
      say.visitors.gap(...lead.map((x) => number(100 * x, 1))),
    );
  }
  return [comparison && h("div.notice", verdict(comparison)), models.map(part)];
}
