// The "see also" box, for other sites' pages:
//   <div class="seealso-room"><script src="https://HOST/box.js" async></script></div>
// It adds plain markup after its own tag, or nothing where there is nothing to show. The site's own
// styles keep the room open for a few seconds, since this script may come late or never.
(async () => {
  const script = document.currentScript;
  const settings = script.dataset;
  const PATIENCE_MS = 3000;
  const ANCHOR_SIGNS = `.headerlink, .header-anchor, .hash-link, .anchorjs-link, .mw-editsection,
    [aria-hidden=true], [hidden], script, style`;
  // Cards are one row of a fixed height, which is known before their pages are. Fonts and colours
  // are the site's own.
  const STYLES = `
    .seealso-room > .seealso > h2 { margin: 0.6em 0 0.4em; }
    .seealso-room > .seealso > ul { margin-block: 0; }
    .seealso-room > .seealso-cards { display: flex; flex-direction: column; height: 100%; }
    .seealso-room > .seealso.seealso-cards ul { flex: 1; min-height: 0; }
    .seealso.seealso-cards ul { display: grid; gap: 0.75em;
      grid: minmax(0, 1fr) / auto-flow minmax(9em, 1fr);
      box-sizing: border-box; height: var(--seealso-height, 16em); margin: 0; padding: 2px;
      overflow: auto hidden; }
    .seealso.seealso-cards li { position: relative; display: flex; flex-direction: column; gap: 0.3em;
      box-sizing: border-box; max-width: 20em; margin: 0; padding: 0.7em; overflow: hidden;
      border: 1px solid color-mix(in srgb, currentColor 22%, transparent); border-radius: 0.5em;
      line-height: 1.3; overflow-wrap: anywhere; }
    .seealso.seealso-cards img { flex: 0 1 auto; min-height: 0; width: calc(100% + 1.4em); max-width: none;
      height: 7em; margin: -0.7em -0.7em 0.2em; object-fit: cover; }
    .seealso-cards :is(.seealso-title, .seealso-fields) { flex: none; display: -webkit-box;
      -webkit-box-orient: vertical; -webkit-line-clamp: 2; overflow: hidden; }
    .seealso-cards .seealso-title { -webkit-line-clamp: 3; font-weight: 600; }
    .seealso-cards a::after { content: ""; position: absolute; inset: 0; }
    .seealso-cards li:focus-within { outline: 2px solid; }
    .seealso-cards :is(.seealso-fields, .seealso-summary) { font-size: 0.85em; }
    .seealso-cards .seealso-summary { flex: 1; min-height: 0; overflow: hidden; opacity: 0.8;
      mask-image: linear-gradient(to top, transparent, black 1.3em); }`;
  const cards = settings.layout === "cards";
  const tag = script.closest("[lang]")?.lang ?? "";
  const room = script.closest(".seealso-room");

  function element(name, properties, ...children) {
    const made = Object.assign(document.createElement(name), properties);
    made.append(...children.filter(Boolean));
    return made;
  }

  const parsed = (href) => element("a", { href }); // It parses, and never throws.

  /** A source's address is data: only http and https are followed. */
  const safe = (given) =>
    given && /^https?:$/.test(parsed(given).protocol) ? parsed(given).href : null;

  function addressOf(page) {
    const named = (_, field) => encodeURIComponent(page[field]).replaceAll("%2F", "/");
    const given = settings.href?.replace(/\{(id|title)\}/g, named) ?? page.url;
    // A title such as "/elsewhere.example" must not turn the site's pattern into another host.
    return settings.href && parsed(given).host !== parsed(settings.href).host ? null : safe(given);
  }

  function localeOf(language) {
    try {
      return new Intl.Locale(language.replaceAll("_", "-"));
    } catch {
      return undefined; // The visitor's own.
    }
  }

  /** `data-fields="{price} €; {brand}"`. A part whose field the page lacks is left out. */
  function fieldsOf(page, { related, language }) {
    const values = { date: page.date?.slice(0, 10), ...page.fields };
    const locale = localeOf(language);
    const written = (name, part) => {
      const value = values[name];
      if (typeof value === "boolean") return value ? "✓" : "✗";
      if (typeof value === "string" && /^\d{4}-\d\d-\d\d$/.test(value) && Date.parse(value)) {
        return new Date(value).toLocaleDateString(locale, { dateStyle: "medium", timeZone: "UTC" });
      }
      if (typeof value !== "number") return [value].flat().join(", ");
      // One field looks the same on all cards. Whole numbers may be years, which are not grouped.
      const column = related.map(({ fields }) => fields?.[name]).filter(Number.isFinite);
      const decimals = Math.max(...column.map((one) => `${one}`.split(".")[1]?.length ?? 0));
      const money = /\p{Sc}|\b(TL|[A-Z]{3})\b/u.test(part) || /price|fiyat/i.test(name);
      const digits = decimals && Math.min(Math.max(decimals, money ? 2 : 1), 3);
      return value.toLocaleString(locale, {
        minimumFractionDigits: digits,
        maximumFractionDigits: digits,
        useGrouping: money || digits > 0,
      });
    };
    const parts = (settings.fields ?? "")
      .split(settings.fields?.includes("{") ? ";" : /[;,]/)
      .map((part) => {
        let known = true;
        const text = (part.includes("{") ? part : `{${part}}`).replace(
          /\{([^{}]*)\}/g,
          (_, name) => {
            known &&= Object.hasOwn(values, name.trim()) && values[name.trim()] != null;
            return known ? written(name.trim(), part) : "";
          },
        );
        return known && text.trim();
      });
    return parts.filter(Boolean).join(" · ");
  }

  function item(page, fields) {
    const [href, image] = [addressOf(page), cards && safe(page.image)];
    const text = (kind, words) => words && element("span", { className: `seealso-${kind}` }, words);
    const title = href
      ? element("a", { href, className: "seealso-title" }, page.title)
      : text("title", page.title);
    if (cards) title.title = page.title; // A card may cut it short.
    const picture =
      image &&
      element("img", { loading: "lazy", alt: "", src: image, onerror: () => picture.remove() });
    return element(
      "li",
      {},
      picture,
      title,
      fields && " ",
      text("fields", fields),
      cards && text("summary", page.summary),
    );
  }

  /** The first heading, without the sign or link that site generators put beside it. */
  function headingText() {
    const heading = document.querySelector("h1")?.cloneNode(true);
    for (const part of heading?.querySelectorAll(`a, ${ANCHOR_SIGNS}`) ?? []) {
      if (part.matches(ANCHOR_SIGNS) || !/[\p{L}\p{N}]/u.test(part.textContent)) part.remove();
    }
    return (
      heading?.textContent
        .replace(/[¶\u200b]|\s[#§]\s*$/g, "")
        .replace(/\s+/g, " ")
        .trim() || document.title
    );
  }

  /** Says what was shown, once it is seen, and what is clicked. Nothing is kept in a cookie. */
  function report(list, { page, model, fixed, related }, session) {
    const shown = related.map(({ id }) => id);
    const send = (clicked) => {
      const body = JSON.stringify({ session, page, model, fixed, shown, clicked });
      fetch(new URL("box/events", script.src), {
        method: "POST",
        body,
        keepalive: true,
        ...ANONYMOUS,
      }).catch(() => {});
    };
    const watcher = new IntersectionObserver((entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      watcher.disconnect();
      send(null);
    });
    watcher.observe(list);
    function onclick({ target, button }) {
      const at = [...list.children].indexOf(target.closest("a")?.parentElement);
      if (at >= 0 && button < 2) send(shown[at]);
    }
    for (const type of ["click", "auxclick"]) list.addEventListener(type, onclick);
  }

  /** A random name for this tab's visit. It is stored only once the site's owner asks for reports. */
  function visit(keep) {
    const name = keep ?? crypto.getRandomValues(new Uint32Array(3)).join("-");
    try {
      if (keep) sessionStorage.setItem("seealso.visit", keep);
      return sessionStorage.getItem("seealso.visit") ?? name;
    } catch {
      return name;
    }
  }

  const outOfSight = (place) =>
    new Promise((resolve) => {
      const watch = (entries) => entries.some((entry) => !entry.isIntersecting) && resolve();
      new IntersectionObserver(watch).observe(place);
    });

  const ANONYMOUS = { credentials: "omit", referrerPolicy: "origin" };
  const blanks = Array.from({ length: Math.min(Number(settings.k) || 5, 20) }, () =>
    element("li", {}, "\u00a0"),
  );
  const list = element("ul", {}, ...blanks);
  const heading = settings.heading !== "" && element("h2", {}, settings.heading ?? "\u00a0");
  const box = element("nav", { className: "seealso" }, heading, list);
  box.classList.toggle("seealso-cards", cards);
  if (cards || room) {
    const sheet = new CSSStyleSheet(); // Unlike a <style>, it passes a strict content policy.
    sheet.replaceSync(STYLES);
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  }
  // Where the site keeps no room for it, it takes its own at once, unseen, for a while.
  box.style.visibility = "hidden";
  const givingUp = setTimeout(() => (box.style.display = "none"), PATIENCE_MS);
  if (document.body?.contains(script)) script.after(box);
  if (document.readyState === "loading") {
    await new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));
  }
  if (!box.isConnected) document.body.append(box);

  const session = visit();
  const canonical = document.querySelector("link[rel=canonical]")?.href;
  const query = {
    title: settings.title ?? headingText(),
    url: settings.url ?? (settings.title ? null : (canonical ?? location.href.split("#")[0])),
    details: (cards || settings.fields) && "1",
    lang: tag,
    session,
  };
  const given = (name) => script.getAttribute(`data-${name.replace("_", "-")}`);
  for (const name of ["k", "model", "scope", "exclude_linked", "prefer_recent"]) {
    query[name] = given(name);
  }
  const repeated = ["where", "section", "exclude_section"].flatMap((name) =>
    (given(name) ?? "").split(";").map((value) => [name, value.trim()]),
  );
  const source = new URL("box.json", script.src);
  source.search = new URLSearchParams(
    [...Object.entries(query), ...repeated].filter(([, value]) => value),
  );

  let answer;
  try {
    answer = await (await fetch(source, ANONYMOUS)).json();
  } catch {
    answer = { message: `no answer; does the server run with --embed-origin ${location.origin}?` };
  }
  clearTimeout(givingUp);
  if (!answer.related?.length) (room ?? box).remove();
  if (answer.message) console.warn(`seealso: ${answer.message}`);
  if (!box.isConnected) return;
  if (room) {
    // To open a room that has closed would move what the visitor is reading.
    if (getComputedStyle(room).height === "0px") await outOfSight(room);
    room.style.animation = "none";
  }
  if (heading) heading.textContent = settings.heading ?? answer.heading;
  box.setAttribute("aria-label", settings.heading || answer.heading);
  list.replaceChildren(...answer.related.map((page) => item(page, fieldsOf(page, answer))));
  box.style.visibility = box.style.display = "";
  if (answer.report && !navigator.globalPrivacyControl) report(list, answer, visit(session));
})();
