// Entering a key, at its own address or in place of a view that needs one.

import { storedKey, storeKey } from "../api.js";
import { fill, h } from "../dom.js";
import { say, troubleText } from "../language.js";
import { address, refresh } from "../navigation.js";
import { heading, link } from "../parts.js";
import { factsFor, loadSession, may, session } from "../session.js";

export function readOnlyNotice() {
  const enter = link(address("key"), say.key.enter, { class: "button" });
  return h("div.notice", h("p", say.key.readOnly), enter);
}

function lacking(scope) {
  if (!storedKey()) return say.key.missing;
  return scope === "write" && may("read") ? say.key.readOnly : say.errors.permission_denied;
}

export async function keyView(parameters, signal, neededScope) {
  if (!session.keyed)
    return { title: say.key.title, content: heading(say.key.title, say.key.open) };
  const trouble = h(
    "p.trouble-text",
    { id: "key-trouble", role: "alert" },
    session.withdrawn && say.key.withdrawn,
  );
  const key = h("input", {
    id: "key",
    type: "password",
    required: true,
    "data-autofocus": true,
    autocomplete: "off",
    "aria-describedby": trouble.id,
  });
  const remember = h("input", { type: "checkbox" });

  async function use(secret) {
    try {
      await factsFor(secret);
      storeKey(secret, remember.checked);
      await loadSession();
      refresh();
    } catch (error) {
      fill(
        trouble,
        error.kind === "unauthenticated" ? say.errors.unauthenticated : troubleText(error),
      );
    }
  }

  function onsubmit(event) {
    event.preventDefault();
    use(key.value.trim());
  }

  const opens = session.scopes.map((scope) => say.key.scopes[scope]).join(", ") || say.key.nothing;
  const content = h(
    "div.narrow",
    heading(
      say.key.title,
      neededScope ? [lacking(neededScope), " ", say.key.needed[neededScope]] : say.key.lead,
    ),
    storedKey() &&
      h(
        "div.notice",
        h("p", say.key.opens(opens)),
        h("button", { onclick: () => use("") }, say.key.forget),
      ),
    h(
      "form.card.stack",
      { onsubmit },
      h("label", { for: key.id }, say.key.tab),
      key,
      trouble,
      h("label", remember, say.key.remember),
      h("button.primary", say.key.use),
    ),
  );
  return { title: say.key.title, content };
}
