// The accepted link suggestions, as rows of a view and as a CSV file.

import { request } from "./api.js";
import { h } from "./dom.js";
import { toast } from "./choices.js";
import { say, troubleText } from "./language.js";

const FORMULA = /^(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;
const BYTE_ORDER_MARK = "\ufeff"; // Without it, Excel does not read UTF-8.
const URL_LIFE_MS = 60_000;

/** As `suggestionRow` takes them. `next` is the `after` that gives more. */
export async function acceptedLinks(query, signal) {
  const { links, next } = await request(`web/accepted-links?${new URLSearchParams(query)}`, {
    signal,
  });
  const suggestion = (row) => ({
    ...row,
    source: { id: row.source_id, title: row.source_title },
    target: { id: row.target_id, title: row.target_title },
    start: [...row.edited_sentence.split(row.markup)[0]].length,
    verdict: "accepted",
  });
  return { links: links.map(suggestion), next };
}

export function downloadButton() {
  return h("button", { id: "download", onclick: download }, say.orphans.download);
}

async function download() {
  let links = [];
  try {
    for (let after = 0; after !== null;) {
      const part = await request(`web/accepted-links?after=${after}`);
      links = links.concat(part.links);
      after = part.next;
    }
  } catch (error) {
    return toast(troubleText(error), { trouble: true });
  }
  if (!links.length) return toast(say.orphans.noneAccepted);
  const rows = [Object.keys(links[0]), ...links.map(Object.values)];
  const lines = rows.map((row) => `${row.map(cell).join(",")}\r\n`);
  const href = URL.createObjectURL(new Blob([BYTE_ORDER_MARK, ...lines], { type: "text/csv" }));
  h("a", { href, download: "accepted-links.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), URL_LIFE_MS);
}

/** Text that a spreadsheet would run as a formula gets an apostrophe before it. */
function cell(value) {
  const text = String(value ?? "");
  return `"${FORMULA.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
}
