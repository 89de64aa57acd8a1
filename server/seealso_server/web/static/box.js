// The "see also" box, for other sites' pages:
//   <script src="https://HOST/box.js" data-title="Otter" async></script>
// It adds plain markup after its own tag, or nothing where there is nothing to show.
(async () => {
  const script = document.currentScript;
  const settings = script.dataset;
  const HEADINGS = { en: "See also", tr: "Ayrıca bakınız" };
  const ANCHOR_SIGNS = `.headerlink, .header-anchor, .hash-link, .anchorjs-link, .mw-editsection,
    [aria-hidden=true], [hidden], script, style`;
  // One row of a fixed height, so that its room is known before its pages are. Fonts and colours
  // are the site's own.
  const CARD_STYLES = `
    .seealso.seealso-cards ul { display: grid; gap: 0.75em;
      grid: calc(var(--seealso-height, 16em) - 1em) / auto-flow minmax(9em, 1fr);
      box-sizing: border-box; height: var(--seealso-height, 16em); margin: 0; padding: 2px;
      overflow: auto hidden; }
    .seealso.seealso-cards li { position: relative; display: flex; flex-direction: column; gap: 0.3em;
      box-sizing: border-box; max-width: 20em; margin: 0; padding: 0.7em; overflow: hidden;
      border: 1px solid color-mix(in srgb, currentColor 22%, transparent); border-radius: 0.5em;
      line-height: 1.3; overflow-wrap: anywhere; }
    .seealso.seealso-cards img { flex: none; width: calc(100% + 1.4em); max-width: none;
      height: 7em; margin: -0.7em -0.7em 0.2em; object-fit: cover; }
    .seealso-cards .seealso-title { flex: none; max-height: 3.9em; overflow: hidden; font-weight: 600; }
    .seealso-cards a::after { content: ""; position: absolute; inset: 0; }
    .seealso-cards li:focus-within { outline: 2px solid; }
    .seealso-cards :is(.seealso-fields, .seealso-summary) { font-size: 0.85em; }
    .seealso-cards .seealso-summary { flex: 1; min-height: 0; overflow: hidden; opacity: 0.8;
      mask-image: linear-gradient(to top, transparent, black 1.3em); }`;
  const cards = settings.layout === "cards";
  const tag = script.closest("[lang]")?.lang ?? "";
  const turkish = /^tr\b/i.test(tag);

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

  /** `data-fields="{price} €; {brand}"`. A part whose field the page lacks is left out. */
  function fieldsOf(page) {
    const values = { date: page.date?.slice(0, 10), ...page.fields };
    const written = (value) => {
      if (typeof value === "boolean") return value ? "✓" : "✗";
      if (typeof value !== "number" || Number.isInteger(value)) return [value].flat().join(", ");
      return value.toLocaleString(turkish ? "tr" : "en", { minimumFractionDigits: 2 });
    };
    const parts = (settings.fields ?? "")
      .split(settings.fields?.includes("{") ? ";" : /[;,]/)
      .map((part) => {
        let known = true;
        const text = (part.includes("{") ? part : `{${part}}`).replace(
          /\{([^{}]*)\}/g,
          (_, name) => {
            const value = Object.hasOwn(values, name.trim()) ? values[name.trim()] : null;
            known &&= value != null;
            return known ? written(value) : "";
          },
        );
        return known && text.trim();
      });
    return parts.filter(Boolean).join(" · ");
  }

  function item(page) {
    const [href, image, fields] = [addressOf(page), cards && safe(page.image), fieldsOf(page)];
    const text = (kind, words) => words && element("span", { className: `seealso-${kind}` }, words);
    const title = href
      ? element("a", { href, className: "seealso-title" }, page.title)
      : text("title", page.title);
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

  const ANONYMOUS = { credentials: "omit", referrerPolicy: "origin" };
  const heading = settings.heading ?? (turkish ? HEADINGS.tr : HEADINGS.en);
  const blanks = Array.from({ length: Math.min(Number(settings.k) || 5, 20) }, () =>
    element("li", {}, "\u00a0"),
  );
  const list = element("ul", {}, ...blanks);
  const box = element("nav", { className: "seealso" }, heading && element("h2", {}, heading), list);
  box.setAttribute("aria-label", heading || HEADINGS.en);
  if (cards) {
    box.classList.add("seealso-cards");
    const sheet = new CSSStyleSheet(); // Unlike a <style>, it passes a strict content policy.
    sheet.replaceSync(CARD_STYLES);
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  }
  // It takes its room at once, unseen, so that nothing moves when the answer comes.
  box.style.visibility = "hidden";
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
    session,
  };
  for (const name of ["k", "model", "scope", "exclude_linked", "prefer_recent"]) {
    query[name] = script.getAttribute(`data-${name.replace("_", "-")}`);
  }
  const repeated = ["where", "section"].flatMap((name) =>
    (settings[name] ?? "").split(";").map((value) => [name, value.trim()]),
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
  if (!answer.related?.length) box.remove();
  if (answer.message) console.warn(`seealso: ${answer.message}`);
  if (!box.isConnected) return;
  list.replaceChildren(...answer.related.map(item));
  box.style.visibility = "";
  if (answer.report && !navigator.globalPrivacyControl) report(list, answer, visit(session));
})();
