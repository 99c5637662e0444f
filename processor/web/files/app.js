// Who is signed in, and which page the address names.
import { api, Refusal } from "./lib/api.js";
import { ask } from "./lib/dialog.js";
import { button, byId, clinicAddress, link, paragraph, select } from "./lib/dom.js";
import { attempt, clearNotices, explain } from "./lib/notices.js";
import { OpenPage } from "./lib/open-page.js";
import { language, LANGUAGES, t, word } from "./lib/words.js";
import alerts from "./pages/alerts.js";
import appointments from "./pages/appointments.js";
import calls from "./pages/calls.js";
import closures from "./pages/closures.js";
import optOuts from "./pages/opt-outs.js";
import overdue from "./pages/overdue.js";
import overview from "./pages/overview.js";
import people from "./pages/people.js";
import replies from "./pages/replies.js";
import reports from "./pages/reports.js";
import search from "./pages/search.js";
import setAside from "./pages/set-aside.js";
import { invitationForm, signInForm } from "./pages/sign-in.js";
import sites from "./pages/sites.js";
import timeline from "./pages/timeline.js";
import unreached from "./pages/unreached.js";

/** @typedef {import("./lib/types.js").Me} Me */
/** @typedef {ConstructorParameters<typeof OpenPage>[0]} MakePage */
/** @typedef {Record<string, [page: MakePage, leastRole: Me["access"]]>} Tabs */

const ROLES = ["desk", "lead", "operator"];
const RETRY_MS = 10000;

/** @type {Tabs} */
const CLINIC_TABS = {
  appointments: [appointments, "desk"],
  calls: [calls, "desk"],
  overdue: [overdue, "desk"],
  replies: [replies, "desk"],
  search: [search, "desk"],
  alerts: [alerts, "desk"],
  "opt-outs": [optOuts, "desk"],
  unreached: [unreached, "desk"],
  closures: [closures, "lead"],
  reports: [reports, "lead"],
  people: [people, "lead"],
};

/** @type {Tabs} */
const CENTRE_TABS = {
  overview: [overview, "operator"],
  sites: [sites, "desk"],
  unreached: [unreached, "operator"],
  "set-aside": [setAside, "operator"],
  alerts: [alerts, "operator"],
  replies: [replies, "operator"],
  "opt-outs": [optOuts, "operator"],
  reports: [reports, "lead"],
  people: [people, "lead"],
};

/** @type {OpenPage | null} */
let page = null;
let openings = 0;

function languageChoice() {
  const choice = select(Object.entries(LANGUAGES).map(([code, strings]) => [code, strings.name]));
  choice.ariaLabel = t("language");
  choice.value = language;
  choice.onchange = () => {
    localStorage.setItem("language", choice.value);
    location.reload();
  };
  return choice;
}

/** @type {(title: string, ...content: Node[]) => void} */
function showPlain(title, ...content) {
  document.querySelector("dialog")?.close();
  page?.close();
  page = null;
  openings += 1;
  document.title = title;
  byId("title").textContent = title;
  byId("standing").hidden = true;
  byId("content").className = "";
  byId("content").replaceChildren(...content);
}

/** @param {Refusal} [refusal] */
function showSignIn(refusal) {
  const wasIn = sessionStorage.length > 0;
  sessionStorage.clear();
  ["who", "tabs", "printout"].forEach((id) => byId(id).replaceChildren());
  byId("account").replaceChildren(languageChoice());
  showPlain(t("signIn"), signInForm(open, refusal && wasIn ? explain(refusal) : ""));
  byId("content").querySelector("input")?.focus();
}

/** @param {Me} me */
async function signOut(me) {
  if (me.isPerson && !(await ask(t("signOut"), paragraph(t("askSignOut")), t("signOut")))) return;
  await attempt(t("signOut"), async () => {
    if (me.isPerson) await api("sign-out", {}, {});
    history.replaceState(null, "", "#/");
    showSignIn();
    sessionStorage.clear();
    clearNotices();
  });
}

/** @type {(me: Me, name: string, subject: string) => void} */
function showPlace(me, name, subject) {
  const tenant = me.tenantId;
  const tabs = Object.entries(tenant ? CLINIC_TABS : CENTRE_TABS).filter(
    ([, [, least]]) => ROLES.indexOf(me.access) >= ROLES.indexOf(least),
  );
  const [current, [make]] = tabs.find(([key]) => key === name) ?? tabs[0];
  const isTimeline = tenant && name === "timeline";
  /** @param {string} key */
  const addressOf = (key) => (tenant ? clinicAddress(tenant, key) : `#/${key}`);
  if (!isTimeline && current !== name) history.replaceState(null, "", addressOf(current));
  byId("who").textContent = `${me.tenantName ?? t("allClinics")} · ${me.name}`;
  byId("account").replaceChildren(
    languageChoice(),
    button(t("signOut"), () => signOut(me)),
  );
  byId("tabs").ariaLabel = t("pages");
  byId("tabs").replaceChildren(
    tenant && me.tenants.length !== 1 ? link("#/", `‹ ${t("allClinics")}`) : "",
    ...tabs.map(([key]) =>
      Object.assign(link(addressOf(key), word("tab", key)), {
        ariaCurrent: key === current && !isTimeline ? "page" : null,
      }),
    ),
  );
  sessionStorage.setItem("signed in", "yes");
  page = new OpenPage(isTimeline ? timeline : make, { me, tenant, subject }, showSignIn);
}

async function open() {
  const [, kind, secret] = location.hash.match(/^#(token|invitation)=(.*)/) ?? [];
  if (kind === "invitation") return showPlain(t("welcome"), invitationForm(secret, open));
  if (kind === "token") {
    sessionStorage.clear();
    sessionStorage.setItem("token", secret);
    history.replaceState(null, "", "#/");
  }
  showPlain(t("loading"));
  const opening = openings;
  try {
    const words = location.hash.split("/").slice(1).map(decodeURIComponent);
    const [tenant, name, subject] = words[0] === "clinic" ? words.slice(1) : [null, ...words];
    const me = await api("me", { tenant });
    if (opening === openings) showPlace(me, name ?? "", subject ?? "");
  } catch (error) {
    if (opening !== openings) return;
    if (error instanceof Refusal && error.status === 401) return showSignIn(error);
    showPlain(
      t("notLoaded"),
      paragraph(explain(error)),
      button(t("tryAgain"), open),
      paragraph(link("#/", t("firstPage"))),
    );
    const failed = openings;
    setTimeout(() => failed === openings && open(), RETRY_MS);
  }
}

document.documentElement.lang = language;
history.scrollRestoration = "manual";
byId("notices").ariaLabel = t("notices");
byId("account").replaceChildren(languageChoice());
addEventListener("hashchange", open);
addEventListener("attempted", () => page?.load(false));
open();
