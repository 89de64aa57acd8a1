// A user's predicted ratings, and what each rests on.

import { ratingService } from "../api.js";
import { h } from "../dom.js";
import { number, say } from "../language.js";
import { address, go } from "../navigation.js";
import { bar, card, empty, figures, heading, pageLink, pager, wholeNumber } from "../parts.js";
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

  const [{ recommendations }, own, asked] = await Promise.all([
    ratingService("Recommend", { user, k: ITEMS + 1, offset: from, because: INFLUENCES }, signal),
    user && ratingService("ListRatings", { user }, signal),
    user &&
      item &&
      ratingService("PredictRatings", { pairs: [{ user, item }], because: INFLUENCES }, signal),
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
        userForm(user, item),
        asked && card(say.ratings.asked, list(asked.predictions, 1)),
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

function userForm(user, item) {
  const field = (name, value) =>
    h("input", { id: name, name, value, type: "text", autocapitalize: "off", spellcheck: "false" });
  const [userField, itemField] = [field("user", user), field("item", item)];
  function onsubmit(event) {
    event.preventDefault();
    go(address("ratings", { user: userField.value.trim(), item: itemField.value.trim() }), {
      keepPlace: true,
    });
  }
  userField.required = true;
  return h(
    "form.card.fields",
    { onsubmit },
    h("label", say.ratings.user, userField),
    h("label", say.ratings.item, itemField),
    h("button.primary", { id: "predict" }, say.ratings.predict),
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
