#include "processor/store/database/tables.h"

#include "processor/store/clinical/discharges.h"

/* clang-format off */
#define ERASED(...) .erasures = (const Erasure[]){__VA_ARGS__, {0}}
#define REPAIRED(...) .repaired = (const RepairedTime[]){__VA_ARGS__, {0}}
#define TIME(name) {.column = (name)}
#define SEALED(its_key, column, kind, row) .key = (its_key), .sealed = {(column), (kind), (row)}
#define AFTER_REPLAY(...) .after_replay = (const char *const[]){__VA_ARGS__, NULL}

#define DELETE(when, condition) {.occasion = (when), .where = (condition)}
#define CLEAR(when, condition, assignments) {.occasion = (when), .where = (condition), .set = (assignments)}
#define OF_VISITS "appointment_id IN (?)"
#define OF_TENANT "tenant_id = ?"
#define OF_PERSON "tenant_id = ? AND person_key IN (?, ?)"
#define TENANT_DATA DELETE(WITH_TENANT_DATA, OF_TENANT)
#define TENANT_ROWS DELETE(WITH_TENANT, OF_TENANT)

#define NO_TEXT "sealed_content = NULL, phone_key = NULL"
/* The visit has had another number or patient since, so it does not go with whoever was sent this. */
#define READDRESSED                                                                                \
    "EXISTS (SELECT 1 FROM message m JOIN appointment a ON a.id = m.appointment_id"                \
    " WHERE m.id = attempt.message_id AND m.addressee <> a.addressee)"
#define NO_REPLY NO_TEXT ", needs_staff = 0"
#define NO_EVENT "sealed_event = NULL, patient_key = NULL, identifier_key = NULL"
#define FORGET_EVENT(condition, assignments)                                                       \
    {WITH_PERSON, condition "tenant_id = ? AND (patient_key IN (?) OR identifier_key IN (?))",     \
     assignments, "FORCE INDEX (by_patient, by_identifier)"}
#define ABANDONED "applied_at IS NULL AND is_whole = 0 AND received_at < ?"
#define REPLAN_ALL "UPDATE tenant SET replan_after = ''"
#define REPLAN(tenant) REPLAN_ALL " WHERE id = " tenant
/* A tenant may be the first of its shard, which starts as far along as the first shard. */
#define OPEN_SHARD                                                                                 \
    "INSERT IGNORE INTO inbound_progress (id, caught_up_at, read_through, advanced_at) SELECT"     \
    " shard, caught_up_at, read_through, advanced_at FROM tenant, inbound_progress first"          \
    " WHERE tenant.id = ? AND first.id = 1"

const Table TABLES[] = {
    /* Visits, and what was sent about them */
    {"message",
     ERASED(DELETE(WITH_VISIT_RECORDS, OF_VISITS), DELETE(WITH_VISIT, OF_VISITS)),
     REPAIRED({"wake_at", 5 * MINUTE, "state = 'sending'"},
              {"wake_at", 30 * MINUTE, "state IN ('sent', 'unknown')"},
              {"not_before", 0, "state IN ('scheduled', 'queued', 'skipped')"},
              {"ready_at", 0, "kind <> 'reminder'"}, TIME("attempted_at"), TIME("refused_at")),
     .other_times = "start_at, wall, due_at, expires_at",
     .numbers = "offset_from_start, attempts, tries, claim"},
    {"event",
     ERASED(DELETE(WITH_VISIT_RECORDS, OF_VISITS), DELETE(WITH_VISIT, OF_VISITS)),
     .other_times = "received_at, start_at", .numbers = "precedence, repeats"},
    /* A removed tenant's attempts stay for checking invoices, cut loose from what they were about. */
    {"attempt",
     ERASED(CLEAR(WITH_VISIT_DETAILS, OF_VISITS, NO_TEXT), DELETE(WITH_VISIT_RECORDS, OF_VISITS),
            CLEAR(WITH_FORMER_PATIENT, OF_VISITS " AND " READDRESSED, NO_TEXT),
            CLEAR(WITH_VISIT, OF_VISITS, NO_TEXT ", message_id = MD5(UUID()), appointment_id = NULL"),
            DELETE(AFTER_RECORD_RETENTION, "appointment_id IS NULL AND started_at < ?")),
     REPAIRED(TIME("started_at")), .other_times = "ended_at", .numbers = "number, cost_millionths",
     SEALED("message_id, number", "sealed_content", "content", "message_id")},
    {"attempt_alias",
     ERASED(DELETE(WITH_VISIT_DETAILS, OF_VISITS), DELETE(WITH_VISIT, OF_VISITS)), .numbers = "number"},
    /* The details of an appointment are erased by its rules, and its row stays for its version. */
    {"appointment", ERASED(DELETE(WITH_VISIT, "id IN (?)")),
     REPAIRED(TIME("heard_at")),
     .other_times = "received_at, cancel_start, start_at, last_needed_at, changed_at, start_before, "
                    "judge_at, awaits_read, verdict_at, misled_until",
     .numbers = "precedence, agent_sequence, tally_term",
     SEALED("id", "sealed_facts", "facts", "id")},
    {"receipt", ERASED(DELETE(AFTER_DETAIL_RETENTION, "received_at < ?")),
     REPAIRED(TIME("match_at"), TIME("received_at")), .numbers = "number"},
    /* Two days after its midnight, a day is over in every zone. */
    {"announcement", ERASED(DELETE(AFTER_DETAIL_RETENTION, "day < ? - 2 * 86400000000"), TENANT_DATA),
     REPAIRED(TIME("announced_at")), .other_times = "day",
     SEALED("id", "sealed_content", "announcement", "id"),
     .entered = "tenant_id, day, announced_at, withdrawn, sealed_content",
     AFTER_REPLAY(REPLAN("(SELECT tenant_id FROM announcement WHERE id = ?)"))},
    {"attendance_count", ERASED(TENANT_DATA), .numbers = "visits, cost, follow_up_cost"},
    {"monthly_usage", ERASED(TENANT_ROWS), .numbers = "segments"},

    /* Patients */
    {"reply",
     ERASED(CLEAR(WITH_VISIT_DETAILS, OF_VISITS, NO_REPLY),
            CLEAR(WITH_PHONE, "phone_key IN (?) AND appointment_id IS NULL AND COALESCE(tenant_id, ?) = ?", NO_REPLY),
            {WITH_PERSON, "w." OF_PERSON, NO_REPLY, "JOIN reply_writer w ON w.reply_id = reply.id"},
            CLEAR(AFTER_DETAIL_RETENTION, "erased = 0 AND received_at < ?", NO_REPLY),
            DELETE(AFTER_RECORD_RETENTION, "erased = 1 AND received_at < ?"), TENANT_DATA),
     REPAIRED({"follow_at", 0, "outcome = 'cancelling'"}, TIME("issued_at"), TIME("received_at")),
     .other_times = "start_at", .numbers = "issues",
     SEALED("id", "sealed_content", "reply", "id")},
    {"reply_writer",
     ERASED(DELETE(WITH_VISIT_DETAILS, OF_VISITS), DELETE(WITH_PERSON, OF_PERSON),
            DELETE(AFTER_DETAIL_RETENTION, "received_at < ?"), TENANT_DATA),
     REPAIRED(TIME("received_at"))},
    {"opt_out", ERASED(TENANT_DATA), REPAIRED(TIME("created_at")),
     SEALED("phone_key, tenant_id, sender", "sealed_phone", "phone", "'opt_out'")},
    {"opt_out_service", ERASED(TENANT_DATA), REPAIRED(TIME("created_at"))},
    {"opt_out_person", ERASED(DELETE(WITH_PERSON, OF_PERSON), TENANT_DATA)},
    {"merged_record", ERASED(DELETE(WITH_PERSON, OF_PERSON), TENANT_DATA)},
    /* It must outlast LONGEST_DELIVERY, however short the retention is. */
    {"last_word", ERASED(DELETE(AFTER_DETAIL_RETENTION, "received_at < ? - 7 * 86400000000")),
     REPAIRED(TIME("received_at")), .other_times = "written_at",
     .key = "topic", .entered = "written_at, received_at"},
    /* A note that bars texts has no needed_until, and so outlasts every visit. */
    {"note",
     ERASED(DELETE(WITH_PERSON, OF_PERSON), DELETE(AFTER_DETAIL_RETENTION, "needed_until < ?"),
            DELETE(WITH_EXCLUDED_VISIT, OF_VISITS " AND needed_until IS NOT NULL"), TENANT_DATA),
     REPAIRED(TIME("noted_at")), .other_times = "needed_until",
     SEALED("id", "sealed_note", "note", "id"),
     .entered = "tenant_id, person_key, identifier_key, appointment_id, noted_at, needed_until, sealed_note",
     AFTER_REPLAY(REPLAN("(SELECT tenant_id FROM note WHERE id = ?)"))},
    {"look", ERASED(DELETE(WITH_PERSON, OF_PERSON), DELETE(AFTER_RECORD_RETENTION, "last_at < ?"), TENANT_DATA),
     REPAIRED(TIME("first_at"), TIME("last_at"))},
    {"forgotten", ERASED(TENANT_ROWS)},
    {"shared_phone", ERASED(TENANT_ROWS),
     .key = "tenant_id, phone_key", .entered = "allowed", AFTER_REPLAY(REPLAN("?"))},
    {.name = "phone_replan"},

    /* Clinical workflows, and sites with no link */
    {"task", ERASED(TENANT_DATA), REPAIRED(TIME("publish_at")), .numbers = "publishes"},
    /* An alert that nobody has acknowledged outlasts `forget`. */
    {"alert",
     ERASED(FORGET_EVENT("acknowledged_at > 0 AND ", NO_EVENT),
            CLEAR(AFTER_DETAIL_RETENTION, "erased = 0 AND received_at < ?", NO_EVENT),
            DELETE(AFTER_RECORD_RETENTION, "erased = 1 AND received_at < ?"), TENANT_DATA),
     REPAIRED(TIME("received_at"), {"call_ends_at", 5 * MINUTE, NULL}, {"timeout_at", 25 * MINUTE, NULL},
              {"escalate_at", 50 * MINUTE, NULL}, TIME("escalated_at"), TIME("acknowledged_at")),
     .other_times = "happened_at",
     SEALED("id", "sealed_event", "clinical", "id")},
    /* A discharge's row and keys last as long as its summary, so that `forget` can find that. */
    {"discharge",
     ERASED(FORGET_EVENT("", FORGOTTEN_DISCHARGE),
            CLEAR(AFTER_DETAIL_RETENTION, "erased = 0 AND stored_at < ?", "sealed_event = NULL"),
            DELETE(AFTER_RECORD_RETENTION, "forgotten = 1 AND removed_at < ?"), TENANT_DATA),
     REPAIRED(TIME("received_at"), TIME("stored_at"), TIME("put_at"), TIME("removed_at")),
     .other_times = "happened_at",
     SEALED("id", "sealed_event", "clinical", "id")},
    {"pending_order",
     ERASED(DELETE(AFTER_RECORD_RETENTION, "closed IN (0, 1) AND happened_at < ?"), TENANT_DATA),
     .other_times = "happened_at"},
    {"finding", ERASED(DELETE(AFTER_RECORD_RETENTION, "closed_at < ?"), TENANT_DATA),
     REPAIRED(TIME("opened_at"), TIME("reported_at"), TIME("closed_at")), .numbers = "tries"},
    {"batch_part",
     ERASED(DELETE(AFTER_DETAIL_RETENTION, "batch_id = (SELECT min(id) FROM batch WHERE " ABANDONED ")"), TENANT_DATA),
     .numbers = "number",
     SEALED("batch_id, number", "sealed_lines", "part", "batch_id")},
    {"batch",
     ERASED(DELETE(AFTER_DETAIL_RETENTION, ABANDONED " AND id NOT IN (SELECT batch_id FROM batch_part)"),
            DELETE(AFTER_RECORD_RETENTION, "applied_at < ?"), TENANT_DATA),
     REPAIRED(TIME("received_at"), TIME("applied_at")), .numbers = "events, rejected"},

    /* Sites, and what they send */
    {"rejected", ERASED(DELETE(AFTER_DETAIL_RETENTION, "received_at < ?"), TENANT_DATA),
     REPAIRED(TIME("received_at")),
     SEALED("id", "sealed_body", "body", "id")},
    {"rejected_overflow", ERASED(DELETE(AFTER_DETAIL_RETENTION, "last_at < ?"), TENANT_ROWS),
     REPAIRED(TIME("last_at")), .numbers = "events"},
    {"site", ERASED(TENANT_ROWS),
     REPAIRED(TIME("heard_at"), TIME("in_touch_at"), TIME("last_event_at"), TIME("changed_at"),
              TIME("rival_at"), TIME("two_agents_at"), TIME("resync_at"), TIME("visits_read_at"),
              TIME("terms_sent_at")),
     .numbers = "clock_error, usual_clock_error, mismatches, resyncs, changes, terms_sends"},
    {"tally", ERASED(TENANT_ROWS), .other_times = "cutoff, counted_at", .numbers = "visits, digest"},
    {"hold", ERASED(TENANT_ROWS), REPAIRED(TIME("since")),
     .other_times = "changes_from, changes_until", .numbers = "visits, spared"},
    {"service", ERASED(TENANT_ROWS), .numbers = "number",
     SEALED("number", "sealed_names", "service", "tenant_id")},
    {"inbound_progress", REPAIRED(TIME("sorted_at")),
     .other_times = "caught_up_at, read_through, advanced_at, unreachable_at"},

    /* Set-up and access */
    {"token", ERASED(TENANT_ROWS), REPAIRED(TIME("created_at"), TIME("used_at")), .other_times = "expires_at",
     .key = "name", .entered = "tenant_id, hash, created_at, expires_at, programmes"},
    {"staff_member", REPAIRED({"invitation_expires_at", 30 * DAY, NULL}),
     .key = "name_key", .entered = "id, name, role, tenants, tenant_groups, programmes, invited_by, "
                                   "invitation_hash, invitation_expires_at"},
    {"staff_sign_in", REPAIRED(TIME("used_at")),
     .key = "hash", .entered = "member_id, used_at"},
    {"tenant", ERASED(DELETE(WITH_TENANT, "id = ?")), REPAIRED(TIME("follow_up_since")),
     SEALED("id", "sealed_credentials", "credentials", "id"),
     .entered = "settings, sealed_credentials, provisioned, removing, follow_up_since, shard",
     AFTER_REPLAY(OPEN_SHARD, REPLAN("?"))},
    {"tenant_revision", ERASED(TENANT_ROWS), .numbers = "revision"},
    {"provider",
     REPAIRED(TIME("next_slot"), TIME("probe_at"), TIME("opened_at"), TIME("closed_at"),
              TIME("refusing_since"), TIME("round_began"), TIME("cleared_at"), TIME("revive_from"),
              {"call_due_at", HOUR, NULL}),
     .numbers = "failures, refusal, refused",
     SEALED("name", "sealed_settings", "settings", "name"),
     .entered = "type, by_email, idempotent, takes_replies, sender, sealed_settings, paused",
     AFTER_REPLAY(REPLAN_ALL)},
    {"programme", .key = "name", .entered = "settings", AFTER_REPLAY(REPLAN_ALL)},
    {"trial", REPAIRED(TIME("started_at"), TIME("stopped_at")), .numbers = "size",
     .key = "name", .entered = "programme, arms, size, started_at, stopped_at", AFTER_REPLAY(REPLAN_ALL)},
    {"audit", ERASED(DELETE(AFTER_RECORD_RETENTION, "at < ?")), REPAIRED(TIME("at")), .numbers = "id"},

    /* The centre's own */
    {"clinicwire", .other_times = "restored_at", .numbers = "revision"},
    {"centre_clock", .other_times = "trusted_at, latest_at"},
    {"journal", ERASED(DELETE(AFTER_JOURNAL_RETENTION, "published_at < ?")),
     .other_times = "published_at", .numbers = "number, generation",
     SEALED("number", "sealed_entry", "journal", "id")},
    {"journal_position", .numbers = "generation"},
    {"kept_figure", REPAIRED(TIME("counted_at")), .numbers = "lasts"},
    {.name = "conversion"},
    {.name = "data_key"},
    {"resealing", .other_times = "lacked_at", .numbers = "damaged"},
    {.name = "numbering"},
    {0},
};
/* clang-format on */
