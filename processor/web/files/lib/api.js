// Requests to the centre. None waits for ever, and none is repeated behind anybody's back.

const PATIENCE_MS = 12000;
const UNATTENDED_AFTER_MS = 60000;

export class Refusal extends Error {
  /**
   * @param {string} route
   * @param {number} status  0 if no answer came
   * @param {string} message
   */
  constructor(route, status, message) {
    super(message);
    this.route = route;
    this.status = status;
  }
}

let touchedAt = Date.now();
let clockLead = 0;
for (const type of ["pointerdown", "keydown", "wheel"]) {
  addEventListener(
    type,
    () => {
      touchedAt = Date.now();
    },
    { capture: true, passive: true },
  );
}

/** @type {Set<{askedAt: number}>} */
const unanswered = new Set();
let wasLastLost = false;

/** @param {number} patience  in milliseconds */
export const isCentreSilent = (patience) =>
  [...unanswered].some(({ askedAt }) => wasLastLost || Date.now() - askedAt > patience);

export const isUnattended = () => Date.now() - touchedAt > UNATTENDED_AFTER_MS;
/** A desk's own clock may be days out. */
export const centreTime = () => Date.now() + clockLead;

/** @param {string | number | boolean | null | undefined} filter */
function headersFor(filter) {
  const token = sessionStorage.getItem("token");
  const headers = new Headers({ "Content-Type": "application/json" });
  if (token) headers.set("Authorization", `Bearer ${encodeURIComponent(token)}`);
  if (filter) headers.set("Clinicwire-Filter", encodeURIComponent(filter));
  if (isUnattended()) headers.set("Clinicwire-Unattended", "yes");
  return headers;
}

/**
 * With a body it is a POST.
 * @param {string} route
 * @param {Record<string, string | number | boolean | null | undefined>} query
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function api(route, { filter, ...query } = {}, body = undefined) {
  const given = Object.entries(query)
    .filter(([, value]) => value)
    .map(([name, value]) => [name, String(value)]);
  const giveUp = new AbortController();
  const timer = setTimeout(() => giveUp.abort(), PATIENCE_MS);
  const request = { askedAt: Date.now() };
  unanswered.add(request);
  const reply = await fetch(`api/v1/${route}?${new URLSearchParams(given)}`, {
    method: body ? "POST" : "GET",
    headers: headersFor(filter),
    body: body && JSON.stringify(body),
    signal: giveUp.signal,
  }).catch(() => null);
  const answer = await reply?.json().catch(() => null);
  clearTimeout(timer);
  unanswered.delete(request);
  wasLastLost = !answer;
  if (!reply || !answer) throw new Refusal(route, 0, "");
  clockLead = (Date.parse(reply.headers.get("Date") ?? "") || Date.now()) - Date.now();
  if (!reply.ok) throw new Refusal(route, reply.status, answer.error);
  return answer;
}
