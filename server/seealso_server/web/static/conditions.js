// Conditions on the site's fields: a control for each field, and a box for anything else.

import { request } from "./api.js";
import { h } from "./dom.js";
import { language, say } from "./language.js";
import { liveField } from "./parts.js";
import { session } from "./session.js";

// In the address, `is.brand=Alder` stands for brand=Alder, and `min.price=5` for price>=5.
const SIGNS = { is: "=", min: ">=", max: "<=" };
const CONTROL = /^(is|min|max)\.(.+)$/s;
const LONGEST_MENU = 30;

/** The fields that a condition can name. They are read once for each session. */
export async function siteFields(signal) {
  if (!session.fields) return [];
  session.fieldChoices ??= (await request("web/fields", { signal })).fields;
  return session.fieldChoices.filter(({ name }) => !/[<>=!,;]/.test(name));
}

/** Those of the address's parameters that hold conditions. */
export function conditionsIn(parameters) {
  return Object.fromEntries(
    [...parameters].filter(([key]) => key === "where" || CONTROL.test(key)),
  );
}

/** The conditions as the API takes them. */
export function written(state) {
  const condition = ([key, typed]) => {
    const [, sign, name] = key.match(CONTROL) ?? [];
    const value = (sign || key === "where") && typed.trim();
    if (!sign || !value) return value || [];
    const quote = value.includes('"') ? "'" : '"';
    return name + SIGNS[sign] + (sign === "is" ? quote + value + quote : ungrouped(value));
  };
  return Object.entries(state).flatMap(condition);
}

/** The server cannot tell whether 1.250 is over a thousand, and the page's language can. */
function ungrouped(text) {
  const mark = (1e6).toLocaleString(language)[1];
  const grouped = new RegExp(`^-?[1-9]\\d{0,2}(\\${mark}\\d{3})+$`).test(text);
  return grouped ? text.replaceAll(mark, "") : text;
}

/** `narrow` gets each change of the state. */
export function conditionControls(fields, state, narrow) {
  const field = (key, attributes) =>
    liveField({ id: encodeURIComponent(key), value: state[key], ...attributes }, (value) =>
      narrow({ [key]: value }),
    );

  function menu(key, options) {
    const chosen = state[key] ?? "";
    const all = [["", say.page.anyValue], ...options];
    if (!all.some(([value]) => value === chosen)) all.push([chosen, chosen]);
    return h(
      "select",
      { id: encodeURIComponent(key), onchange: ({ target }) => narrow({ [key]: target.value }) },
      all.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
    );
  }

  function choice(key, kind, values) {
    if (kind === "boolean") return menu(key, Object.entries({ true: say.yes, false: say.no }));
    const sorted = values.toSorted(new Intl.Collator(language).compare);
    if (values.length <= LONGEST_MENU)
      return menu(
        key,
        sorted.map((text) => [text, text]),
      );
    const list = encodeURIComponent(`values.${key}`);
    const options = sorted.map((value) => h("option", { value }));
    return [field(key, { list }), h("datalist", { id: list }, options)];
  }

  function control({ name, kind, values }) {
    if (kind === "text" || kind === "boolean")
      return h("label", h("span", name), choice(`is.${name}`, kind, values));
    const end = (sign) =>
      field(`${sign}.${name}`, {
        "aria-label": `${name}, ${say.page[sign]}`,
        ...(kind === "date"
          ? { type: "date" }
          : { type: "text", inputmode: "decimal", placeholder: say.page[sign] }),
      });
    return h("div.range", h("span", name), end("min"), "–", end("max"));
  }

  const { name = "price", kind } = fields.find((one) => one.kind === "number") ?? fields[0] ?? {};
  const placeholder = say.page.whereExample(`${name}${kind === "number" ? "<" : "="}@${name}`);
  return h(
    "div.filters.conditions",
    fields.map(control),
    h("label.grow", say.page.where, field("where", { placeholder })),
  );
}
