// Sign-in, the address bar, and keeping the open page up to date.
import * as centre from "./centre.js";
import * as clinic from "./clinic.js";
import { element, field, form, link, note } from "./parts.js";

const REFRESH_MS = 10000;
const SHARED_TABS = { replies: ["Replies", clinic.replies], "opt-outs": ["Opt-outs", clinic.optOuts], alerts: ["Alerts", clinic.alerts] };
const CENTRE_TABS = { "": ["Overview", centre.overview], "set-aside": ["Set aside", centre.setAside], ...SHARED_TABS };
const CLINIC_TABS = {
  appointments: ["Appointments", clinic.appointments],
  calls: ["Call list", clinic.calls],
  search: ["Search", clinic.search],
  ...SHARED_TABS,
};

const part = (id) => document.getElementById(id);
let refresh = () => {};
let openings = 0;

function say(problem) {
  part("problem").textContent = problem ?? "";
  part("problem").hidden = !problem;
}

async function api(route, query = {}, body = undefined) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  const reply = await fetch(`api/v1/${route}?${given}`, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${encodeURIComponent(sessionStorage.token)}` },
    body: body && JSON.stringify(body),
  }).catch(() => null);
  const answer = await reply?.json().catch(() => null);
  if (reply?.ok && answer) return answer;
  const words = answer?.error ?? "the centre does not answer; trying again shortly";
  throw Object.assign(new Error(`${words[0].toUpperCase()}${words.slice(1)}.`), { status: reply?.status });
}

function showSignIn(problem) {
  openings += 1;
  refresh = () => {};
  delete sessionStorage.token;
  const token = element("input", { type: "password", required: true, autocomplete: "current-password" });
  const signIn = () => {
    sessionStorage.token = token.value.trim();
    open();
  };
  ["who", "tabs", "updated"].forEach((id) => part(id).replaceChildren());
  part("sign-out").hidden = true;
  part("title").textContent = "Sign in";
  part("tools").replaceChildren(form(signIn, field("Token", token), element("button", {}, "Sign in")));
  part("content").replaceChildren(note("The centre's operator makes one with: clinicwire token add"));
  say(problem);
  token.focus();
}

const report = (error) => (error.status === 401 ? showSignIn(error.message) : say(error.message));

// Someone working by keyboard keeps their place when the page updates.
function replaceContent(children) {
  const fresh = element("div", {}, children);
  if (fresh.innerHTML === part("content").innerHTML) return;
  const controls = () => [...part("content").querySelectorAll("a, button")];
  const place = controls().indexOf(document.activeElement);
  part("content").replaceChildren(...fresh.childNodes);
  if (place >= 0) (controls()[place] ?? part("title")).focus({ preventScroll: true });
}

function startPage(makePage, tenant, subject) {
  const opening = openings;
  let data;
  let loads = 0;
  const redraw = () => data !== undefined && replaceContent(page.show(data));
  const reload = async () => {
    const load = ++loads;
    const isLatest = () => opening === openings && load === loads;
    try {
      const loaded = await page.load();
      if (!isLatest()) return;
      data = loaded;
      say(null);
      redraw();
      part("updated").textContent = `Updated at ${new Date().toLocaleTimeString()}`;
    } catch (error) {
      if (isLatest() && data === undefined) part("content").replaceChildren();
      if (isLatest()) report(error);
    }
  };
  const change = (route, body, owner = tenant) => api(route, { tenant: owner }, body)
    .then(() => part("content").replaceChildren()).then(reload).then(() => true, report);
  const page = makePage({ api, change, redraw, reload, tenant, subject });

  document.title = `${page.title} – Clinicwire`;
  part("title").textContent = page.title;
  part("title").focus({ preventScroll: true });
  part("tools").replaceChildren(page.tools ?? "");
  part("content").replaceChildren(note("Loading…"));
  refresh = page.still ? () => {} : reload;
  reload();
}

function showPlace(me, name, subject) {
  const tenant = me.tenantId;
  const tabs = tenant ? CLINIC_TABS : CENTRE_TABS;
  const known = Object.hasOwn(tabs, name) ? name : Object.keys(tabs)[0];
  const isTimeline = tenant && name === "timeline";
  part("who").textContent = `${me.tenantName ?? "All clinics"} · ${me.name}`;
  part("sign-out").hidden = false;
  part("tabs").replaceChildren(
    tenant && me.role === "operator" ? link("#/", "‹ All clinics") : "",
    ...Object.entries(tabs).map(([key, [text]]) => {
      const tab = link(tenant ? `#/clinic/${tenant}/${key}` : `#/${key}`, text);
      if (key === known && !isTimeline) tab.setAttribute("aria-current", "page");
      return tab;
    }));
  startPage(isTimeline ? clinic.timeline : tabs[known][1], tenant, subject);
}

async function open() {
  if (location.hash.startsWith("#token=")) {
    sessionStorage.token = location.hash.slice("#token=".length);
    history.replaceState(null, "", "#/");
  }
  if (!sessionStorage.token) return showSignIn();
  const opening = ++openings;
  refresh = open;
  try {
    const words = location.hash.split("/").slice(1).map(decodeURIComponent);
    const [tenant, name, subject] = words[0] === "clinic" ? words.slice(1) : [null, words[0]];
    const me = await api("me", { tenant });
    if (opening === openings) showPlace(me, name ?? "", subject);
  } catch (error) {
    part("content").replaceChildren(link("#/", "Go to the first page"));
    report(error);
  }
}

part("sign-out").onclick = () => {
  history.replaceState(null, "", "#/");
  showSignIn();
};
window.onhashchange = open;
setInterval(() => document.hidden || refresh(), REFRESH_MS);
open();
