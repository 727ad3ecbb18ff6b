// Who is using the page, and what the server lets them do.
import { ApiError, call, setToken } from "./api.js";

export const session = {
  /** @type {Caller | null} Null until the server has answered, and while it wants a token. */
  caller: null,
  /** Sends "change" when `caller` does. */
  events: new EventTarget(),
};

/** @param {Caller | null} caller */
function become(caller) {
  session.caller = caller;
  session.events.dispatchEvent(new Event("change"));
}

/** @param {unknown} error */
export function lacksToken(error) {
  return error instanceof ApiError && error.status === 401;
}

/** Asks the server who we are. A token that it no longer takes is dropped. */
export async function identify() {
  try {
    become(await call("GET", "whoami"));
  } catch (error) {
    if (!lacksToken(error)) throw error;
    await signOut();
  }
}

/**
 * @param {string} token
 * @param {boolean} lasting
 */
export async function signIn(token, lasting) {
  if (!/^[!-~]+$/.test(token)) throw new Error("That is not a token: it has spaces or unusual characters.");
  /** @type {Caller} */
  const caller = await call("GET", "whoami", undefined, token);
  setToken(token, lasting);
  become(caller);
}

export async function signOut() {
  setToken("");
  become(await call("GET", "whoami").catch(() => null));
}

export function isMaintainer() {
  return session.caller?.role === "maintainer";
}

export function isWritable() {
  return session.caller?.read_only === false;
}

export function mayCurate() {
  return isMaintainer() && isWritable();
}
