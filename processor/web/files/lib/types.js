// What the API gives, as far as the pages use it, and what a page is. openapi.json has the rest.

/**
 * @typedef {object} Me
 * @property {string} name
 * @property {"desk" | "lead" | "operator"} access
 * @property {boolean} isPerson
 * @property {string | null} tenantId
 * @property {string | null} tenantName
 * @property {string} today
 * @property {string | null} clinicPhone
 * @property {string[]} closedDays
 * @property {{id: string, name: string}[]} tenants
 * @property {string[]} groups
 * @property {string[]} programmes
 * @property {string[]} privateProgrammes
 * @property {string[]} ownGroups  those that they see whole
 */

/**
 * @typedef {object} Patient
 * @property {string} tenantId
 * @property {string} appointmentUuid
 * @property {string | null} startDateTime  null if it has no date, or OpenMRS saved it in another time zone
 * @property {string} localStart
 * @property {string | null} patientName
 * @property {string | null} patientIdentifier
 * @property {string | null} phoneNumber
 * @property {boolean} phoneIsGuardians
 * @property {boolean} remote
 * @property {string | null} serviceName
 * @property {"desk" | "openmrs" | null} callOnly
 * @property {string | null} barredBy  the outcome of a call that stops its texts
 * @property {string} shown
 * @property {string | null} lastCall
 * @property {string | null} lastCallAt
 * @property {string | null} lastCallBy
 * @property {string | null} lastCallNote
 * @property {string | null} lastCallOn
 * @property {string | null} reason
 */

/**
 * @typedef {Patient & {standing: string, status: string | null, reminder: string,
 *   reminderKind: string | null, timeInDoubt: boolean, clinicClosed: boolean, confirmed: boolean,
 *   untrueNews: "come" | "off" | "closed" | null, untrueStart: string | null,
 *   cancelRequested: boolean, attendance: string | null}} Visit
 */

/**
 * @typedef {object} Site
 * @property {string} tenantId
 * @property {string} name
 * @property {string} state
 * @property {string | null} cause
 * @property {string | null} heardAt
 * @property {string | null} distribution
 * @property {number} backlog
 * @property {boolean} paused
 * @property {string | null} closedUntil
 * @property {string[]} warnings
 * @property {string[]} warningCodes
 * @property {number | null} timesInDoubt
 * @property {number | null} returnDatesFound
 */

/**
 * @typedef {object} Hold
 * @property {string} id
 * @property {string | null} tenantId
 * @property {string} cause
 * @property {string} since
 * @property {number} messages
 * @property {string} stops
 * @property {string} wayOut
 */

/**
 * @typedef {object} Alert
 * @property {string} alertId
 * @property {string} tenantId
 * @property {string} state
 * @property {string} happenedAt
 * @property {string} page
 * @property {string} backupPage
 * @property {string | null} result
 * @property {string | null} locationName
 * @property {string | null} patientIdentifier
 */

/**
 * @typedef {{name: string, type: string, state: string, tenants: number, problem: string | null,
 *   downSince: string | null}} Provider
 * @typedef {{id: string, tenantId: string | null, kind: string, reason: string,
 *   receivedAt: string}} Rejected
 * @typedef {{id: string, tenantId: string, appointmentUuid: string, kind: string, state: string,
 *   reason: string | null, provider: string | null, dueAt: string, attemptedAt: string | null,
 *   expiresAt: string | null, deadLetter: boolean}} Message
 */

/**
 * @template Row
 * @typedef {{rows: Row[], total: number, truncated?: boolean}} Rows
 */

/**
 * Something on a page that shows data. Loading changes nothing, and gives the function that does.
 * With `afresh`, rows may take new places.
 * @typedef {object} Part
 * @property {HTMLElement} node
 * @property {() => Promise<(afresh: boolean) => void>} load
 */

/**
 * @typedef {object} Place
 * @property {Me} me
 * @property {string | null} tenant
 * @property {string} subject  what follows the page's name in the address
 * @property {() => void} reload  for when the person has asked for other rows
 */

/**
 * @typedef {object} Page
 * @property {string} title
 * @property {(Part | Node | null)[]} parts
 * @property {boolean} [still]  it is not loaded again unless somebody asks
 */

export {};
