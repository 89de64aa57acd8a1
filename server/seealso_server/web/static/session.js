// What this browser's key opens, and what the site has.

import { request, storeKey } from "./api.js";

export let session = null;

export const may = (scope) => session?.scopes.includes(scope) ?? false;

export async function loadSession() {
  try {
    session = await request("web/session");
  } catch (error) {
    if (error.kind !== "unauthenticated") throw error;
    storeKey(""); // It has been withdrawn since it was entered.
    session = await request("web/session");
  }
}
