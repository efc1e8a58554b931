/** The HTTP API, wherever its root is. */

const GET_MS = 30_000;

export class ApiError extends Error {
  /** @param {{error: string, code?: string, good_copy?: boolean}} body */
  constructor(body) {
    super(body.error);
    this.code = body.code ?? "offline";
    this.goodCopy = body.good_copy ?? false;
  }

  /** Whether the same request may succeed later. Other failures wait for the artist. */
  get mayPass() {
    return ["offline", "storage", "unreadable"].includes(this.code);
  }
}

/** @param {unknown} error */
export function asApiError(error) {
  if (error instanceof ApiError) return error;
  throw error;
}

/**
 * A session's id without the differences that the server ignores.
 * @param {string} id
 */
export function folded(id) {
  return id.trim().normalize().toUpperCase().toLowerCase();
}

/**
 * Whether two ids name one session.
 * @param {string} first
 * @param {string} second
 */
export function sameSession(first, second) {
  return folded(first) === folded(second);
}

export class Client {
  /** @param {(path: string) => string} url Turns a path that starts with /session_memory/ into an address. */
  constructor(url) {
    this.url = url;
  }

  /**
   * @param {string} route
   * @param {Record<string, string | number | null | undefined>} [query]
   */
  address(route, query = {}) {
    const pairs = Object.entries(query).filter(([, value]) => value != null);
    const search = new URLSearchParams(pairs.map(([name, value]) => [name, String(value)])).toString();
    return this.url(`/session_memory/${route}${search && "?"}${search}`);
  }

  /**
   * @param {string} route
   * @param {Record<string, string | number | null | undefined>} [query]
   */
  get(route, query) {
    return request(this.address(route, query), { signal: AbortSignal.timeout(GET_MS) });
  }

  /** @param {string} path One that an answer gave. */
  getUrl(path) {
    return request(this.url(path), { signal: AbortSignal.timeout(GET_MS) });
  }

  /**
   * @param {string} route
   * @param {object} body
   * @param {number} [patience] Milliseconds. Without it, as long as it takes.
   */
  post(route, body, patience) {
    const signal = patience ? AbortSignal.timeout(patience) : null;
    const headers = { "Content-Type": "application/json" };
    return request(this.address(route), { method: "POST", headers, body: JSON.stringify(body), signal });
  }

  /**
   * @param {string} route
   * @param {Record<string, string | number>} query
   * @param {Blob} body
   * @param {string} type
   */
  upload(route, query, body, type) {
    return request(this.address(route, query), { method: "POST", headers: { "Content-Type": type }, body });
  }
}

/**
 * @param {string} address
 * @param {RequestInit} options
 * @returns {Promise<any>}
 */
async function request(address, options) {
  let response, body;
  try {
    response = await fetch(address, options);
    body = await response.json();
  } catch {
    const cause = response ? `The server answered with HTTP ${response.status}.` : "The server is not answering.";
    throw new ApiError({ error: `${cause} Check that it is running.` });
  }
  if (!response.ok) throw new ApiError(body);
  return body;
}
