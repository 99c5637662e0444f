// Who may use the dashboard, and the links that let them.
import { api } from "../lib/api.js";
import { confirmed } from "../lib/confirmed.js";
import { ask } from "../lib/dialog.js";
import { button, element, field, form, note, paragraph, select, tick } from "../lib/dom.js";
import { download } from "../lib/export.js";
import { list } from "../lib/list.js";
import { attempt } from "../lib/notices.js";
import { actorName, ago, count, deviceTime, t, word, wordBadge } from "../lib/words.js";

/**
 * @typedef {{name: string, role: string, tenants: string | null, groups: string | null,
 *   programmes: string | null, state: string, usedAt: string | null, invitedBy: string}} Person
 * @typedef {{name: string, state: string, link: string | null, expiresAt: string | null}} Invitation
 */

const LARGEST_FILE = 50000;

/** @param {Invitation[]} invited */
async function showLinks(invited) {
  // The centre may know itself by an address that only its own machine can reach.
  const links = invited.map(({ name, link }) => [
    name,
    new URL(new URL(link ?? "").hash, location.href).href,
  ]);
  const boxes = links.map(([name, value]) => {
    const box = element("input", { value, readOnly: true, onfocus: () => box.select() });
    return field(name, box);
  });
  await ask(t("links"), [
    paragraph(t("linksShownOnce", { time: deviceTime(invited[0].expiresAt ?? "") })),
    button(t("download"), () => download("invitations", [[t("name"), t("link")], ...links])),
    ...boxes,
  ]);
}

/** @type {(answer: {rows: Invitation[]}) => import("../lib/notices.js").Done} */
function showInvited({ rows }) {
  const invited = rows.filter((row) => row.link);
  if (invited.length > 0) showLinks(invited);
  return {
    text: t("invited", {
      who: rows.length === 1 && invited.length === 1 ? rows[0].name : count(invited.length),
    }),
  };
}

/** @type {(tenant: string | null, body: object) => Promise<import("../lib/notices.js").Done>} */
const invite = (tenant, body) => api("people", { tenant }, body).then(showInvited);

/** @param {{rows: Invitation[]}} preview */
function describeFile({ rows }) {
  const names = rows.filter((row) => row.state === "to_invite").map((row) => row.name);
  return [
    paragraph(t("askInviteFile", { count: count(names.length), known: count(rows.length - names.length) })),
    paragraph(names.join(", ")),
  ];
}

/** @type {(tenant: string | null, file: File) => Promise<boolean>} */
const inviteFile = (tenant, file) =>
  attempt(t("inviting", { name: file.name }), async () => {
    if (file.size > LARGEST_FILE) throw t("fileTooLarge");
    const csv = await file.text();
    if (/[\0\ufffd]/.test(csv)) throw t("fileNotUtf8");
    const answer = await confirmed(
      "people",
      tenant,
      { csv },
      { title: t("inviting", { name: file.name }), yes: t("invite"), describe: describeFile },
    );
    return answer && showInvited(answer);
  });

/** @param {import("../lib/types.js").Place} place */
function invitingForm({ me, tenant }) {
  const isOperator = me.access === "operator";
  const name = element("input", { required: true, maxLength: 63, autocomplete: "off" });
  const role = select(
    ["desk", "lead", ...(tenant ? [] : ["operator"])].map((code) => [code, word("role", code)]),
  );
  const tenants = isOperator
    ? element("input")
    : select([["", ""], ...me.tenants.map(({ id, name: text }) => [id, text])]);
  const groups = select(["", ...me.ownGroups]);
  const programmes = me.privateProgrammes.map((value) => element("input", { type: "checkbox", value }));
  const file = element("input", { type: "file", accept: ".csv,text/csv" });
  file.onchange = async () => {
    if (file.files?.[0]) await inviteFile(tenant, file.files[0]);
    file.value = "";
  };
  const submit = async () => {
    const body = {
      name: name.value,
      role: role.value,
      tenants: tenant ?? tenants.value,
      groups: groups.value,
      programmes: programmes
        .filter((box) => box.checked)
        .map((box) => box.value)
        .join(","),
    };
    if (await attempt(t("inviting", { name: name.value }), () => invite(tenant, body))) name.value = "";
  };
  return element(
    "div",
    { className: "card" },
    form(
      submit,
      field(t("name"), name),
      isOperator && field(t("role"), role),
      !tenant && field(t(isOperator ? "clinicIds" : "clinic"), tenants),
      !tenant && me.ownGroups.length > 0 && field(t("orGroup"), groups),
      programmes.map((box) => tick(t("maySee", { programme: box.value }), box)),
      element("button", {}, t("invite")),
    ),
    field(t("orFile"), file),
  );
}

/** @param {Person} person */
async function remove({ name }) {
  if (!(await ask(t("removing", { name }), paragraph(t("askRemove")), t("remove")))) return;
  await attempt(t("removing", { name }), () =>
    api("people/remove", {}, { name }).then(() => ({ text: t("removed", { name }) })),
  );
}

/** @type {import("../lib/rows.js").Column<Person>[]} */
const COLUMNS = [
  {
    title: t("name"),
    cell: (row) => [element("bdi", {}, row.name), note(t("invitedBy", { name: actorName(row.invitedBy) }))],
  },
  { title: t("role"), width: 0.6, cell: (row) => word("role", row.role) },
  {
    title: t("clinics"),
    cell: (row) => [
      [row.tenants, row.groups].filter(Boolean).join(",").replaceAll(",", ", ") ||
        (row.role === "operator" && t("all")),
      note(row.programmes && t("maySee", { programme: row.programmes })),
    ],
  },
  {
    title: t("status"),
    cell: (row) => [wordBadge("person", row.state), note(row.usedAt && ago(row.usedAt))],
  },
];

/** @type {(place: import("../lib/types.js").Place) => import("../lib/types.js").Page} */
export default function people(place) {
  /** @param {Person} person */
  const newLink = ({ name, role, tenants, groups, programmes }) =>
    attempt(t("inviting", { name }), () => invite(null, { name, role, tenants, groups, programmes }));
  return {
    title: word("tab", "people"),
    parts: [
      invitingForm(place),
      list(place, {
        name: "people",
        fetch: (paging) => api("people", { tenant: place.tenant, ...paging }),
        key: (row) => row.name,
        columns: COLUMNS,
        actions: () => [
          [t("newLink"), newLink],
          [t("remove"), remove],
        ],
        empty: t("noPeople"),
      }),
    ],
  };
}
