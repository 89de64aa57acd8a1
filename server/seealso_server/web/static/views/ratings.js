// A user's predicted ratings, and what each rests on.

import { ratingService, request } from "../api.js";
import { h } from "../dom.js";
import { number, say } from "../language.js";
import { address, go } from "../navigation.js";
import {
  bar,
  card,
  empty,
  figures,
  heading,
  link,
  pageLink,
  pageName,
  pager,
  wholeNumber,
} from "../parts.js";
import { onlyNamed, searchBox } from "../search_box.js";
import { may } from "../session.js";

const ITEMS = 10;
const INFLUENCES = 3;

export async function ratingsView(parameters, signal) {
  const [user, item] = ["user", "item"].map((name) => parameters.get(name) ?? "");
  const from = wholeNumber(parameters.get("from"));
  const status = await ratingService("GetRatingsStatus", {}, signal);
  const top = heading(say.ratings.tab, say.ratings.lead);
  if (!status.ratings)
    return { title: say.ratings.tab, content: [top, h("div.card", empty(say.ratings.none))] };

  // `item` is an id, as the box's offers give it; `name` is typed text.
  const typed = parameters.get("name") ?? item;
  const offers = typed ? await findItems(typed, signal) : [];
  const byId = offers.find(({ id }) => id === typed);
  const chosen = item
    ? (byId ?? onlyNamed(typed, offers))
    : (onlyNamed(typed, offers) ?? byId ?? (offers.length === 1 && offers[0]));

  const [{ recommendations }, own, asked] = await Promise.all([
    ratingService("Recommend", { user, k: ITEMS + 1, offset: from, because: INFLUENCES }, signal),
    user && ratingService("ListRatings", { user }, signal),
    user &&
      chosen &&
      ratingService(
        "PredictRatings",
        { pairs: [{ user, item: chosen.id }], because: INFLUENCES },
        signal,
      ),
  ]);
  const rated = own ? own.ratings.length : 0;
  const list = (rows, start) =>
    h(
      "ol.related",
      { start },
      rows.map((row) => predictionRow(row, status.scale)),
    );
  const content = [
    top,
    h(
      "div.columns",
      h(
        "div",
        userForm(user, typed, chosen),
        asked &&
          card(
            say.ratings.asked,
            h("p.aside", say.ratings.used(chosen.title, chosen.id)),
            list([{ ...asked.predictions[0], ...chosen }], 1),
          ),
        typed && !chosen && unknownItem(user, typed, offers),
        card(
          rated ? say.ratings.forUser(user) : say.ratings.forNewcomer,
          h(
            "p.aside",
            rated
              ? say.ratings.rated(rated)
              : user
                ? say.ratings.unknown(user)
                : say.ratings.newcomer,
          ),
          recommendations.length
            ? list(recommendations.slice(0, ITEMS), from + 1)
            : empty(say.ratings.nothing),
          pager(
            from > 0 && address("ratings", { user, from: Math.max(from - ITEMS, 0) }),
            recommendations.length > ITEMS && address("ratings", { user, from: from + ITEMS }),
          ),
        ),
      ),
      figures([
        [number(status.ratings), say.ratings.ratings],
        [number(status.users), say.ratings.users],
        [number(status.items), say.ratings.items],
        [number(status.items_with_page), say.ratings.withPage],
      ]),
    ),
  ];
  return { title: user ? say.ratings.forUser(user) : say.ratings.tab, content };
}

async function findItems(text, signal) {
  return (await request(`web/items?${new URLSearchParams({ q: text })}`, { signal })).items;
}

function unknownItem(user, typed, offers) {
  const chip = (one) =>
    h("li", link(address("ratings", { user, item: one.id }), pageName(one, offers)));
  return h(
    "div.notice.trouble",
    { role: "alert" },
    h("p", offers.length ? say.ratings.whichItem(typed) : say.ratings.unknownItem(typed)),
    h("ul.chips", offers.map(chip)),
  );
}

function userForm(user, typed, chosen) {
  const userField = h("input", {
    id: "user",
    value: user,
    required: true,
    autocapitalize: "off",
    spellcheck: "false",
  });
  const ask = (item) =>
    userField.reportValidity() &&
    go(address("ratings", { user: userField.value.trim(), ...item }), { keepPlace: true });
  function predict() {
    const name = itemBox.querySelector("input").value.trim();
    ask(chosen && name === chosen.title ? { item: chosen.id } : { name });
  }
  function onsubmit(event) {
    event.preventDefault();
    predict();
  }
  const itemBox = searchBox({
    id: "item",
    label: say.ratings.item,
    value: chosen ? chosen.title : typed,
    find: findItems,
    pick: ({ id }) => ask({ item: id }),
    enter: predict,
  });
  return h(
    "div.card.fields",
    h("form", { onsubmit }, h("label", say.ratings.user, userField)),
    h("div", h("label", { for: "item" }, say.ratings.item), itemBox),
    h("button.primary", { id: "predict", onclick: predict }, say.ratings.predict),
  );
}

function predictionRow({ item, title, page, rating, basis, because }, [lowest, highest]) {
  const name = page && may("read") ? pageLink({ id: page, title }) : h("bdi", title || item);
  const share = (rating - lowest) / (highest - lowest || 1);
  return h(
    "li",
    h(
      "div.line",
      h("h3", name),
      h("span.score", { title: say.ratings.predicted }, bar(share), number(rating, 1)),
    ),
    h("ul.reasons", h("li.badge", say.ratings.bases[basis] ?? basis), because.map(influence)),
  );
}

function influence({ item, title, rating, effect }) {
  const given = number(rating, Number.isInteger(rating) ? 0 : 1);
  const moved = `${effect < 0 ? "−" : "+"}${number(Math.abs(effect), 2)}`;
  return h(
    "li",
    h("bdi", title || item),
    ` (${say.ratings.gave(given)}) `,
    h(effect < 0 ? "span.down" : "span.up", moved),
  );
}
