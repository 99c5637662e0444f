/* The database's own limits: the rows that inbound writes, with no thought, and the agent's query.
 */
#include "tests/bench/bench.h"

#include "common/base/text.h"
#include "plugin-agent/openmrs/query.h"

#include <inttypes.h>

/* What inbound keeps of one of the load source's events. */
#define SEALED_FACTS_SIZE 386

typedef struct {
    SqlBatch *appointments;
    SqlBatch *events;
    SqlBatch *messages;
} Tables;

static Sql *connect_database(const Options *options, GError **error)
{
    g_autoptr(Endpoint) endpoint = endpoint_parse(options->database_url, "mariadb", error);
    const SqlTarget target = {
        .endpoint = endpoint, .tls = true, .ca_file = options->ca_file, .patience = HOUR};
    return endpoint != NULL ? sql_connect(&target, error) : NULL;
}

static Id quick_id(void)
{
    Id id;
    g_snprintf(id.text, sizeof id.text, "%08x%08x%08x%08x", g_random_int(), g_random_int(),
               g_random_int(), g_random_int());
    return id;
}

static Value quick_key(void)
{
    return as_int((int64_t)g_random_int() << 31 ^ g_random_int());
}

static void add_rows(const Tables *tables, const Options *options, const GArray *tenants,
                     int64_t number, GBytes *body)
{
    Id id = quick_id();
    Value tenant = as_text(g_array_index(tenants, LoadTenant, number % tenants->len).id);
    Value now = as_time(instant_now());
    Instant due_at = options->due_at + number * options->spacing;
    Value start = as_time(due_at + DAY);
    Value zero = as_int(0);
    sql_batch_add(tables->appointments,
                  VALUES(as_text(id.text), tenant, as_text(quick_id().text), now, now, now, now,
                         zero, zero, as_bytes(body), start, as_text("Scheduled"), as_int(1),
                         quick_key(), start, quick_key(), quick_key(), quick_key()));
    sql_batch_add(tables->events, VALUES(as_text(id.text), quick_key(), now, now, start,
                                         as_text("Scheduled"), as_int(1)));
    for (Duration later = 0; later < DAY; later += 23 * HOUR) {
        Value due = as_time(due_at + later);
        sql_batch_add(tables->messages, VALUES(as_text(quick_id().text), as_text(id.text), tenant,
                                               as_text("reminder"), start, start,
                                               as_int(DAY - later), as_text("scheduled"), due, due,
                                               due, start, zero, zero, zero, zero, zero));
    }
}

static bool write_batch(Sql *sql, const Options *options, const GArray *tenants, int64_t first,
                        const GPtrArray *bodies, GError **error)
{
    g_autoptr(SqlBatch) appointments =
        sql_insert_new(sql, "appointment",
                       "id, tenant_id, uuid, received_at, precedence, agent_sequence, heard_at, "
                       "keeping, forgotten, sealed_facts,"
                       " start_at, status, is_on, tally_term, last_needed_at, patient_key, "
                       "identifier_key, phone_key",
                       "");
    g_autoptr(SqlBatch) events = sql_insert_new(
        sql, "event",
        "appointment_id, event_key, received_at, precedence, start_at, status, applied", "");
    g_autoptr(SqlBatch) messages =
        sql_insert_new(sql, "message",
                       "id, appointment_id, tenant_id, kind, start_at, wall, offset_from_start, "
                       "state, ready_at, due_at, wake_at,"
                       " expires_at, attempts, tries, claim, maybe_sent, dead_letter",
                       "");
    if (!sql_run(sql, "BEGIN", NULL, error))
        return false;
    for (guint i = 0; i < bodies->len; i++)
        add_rows(&(Tables){appointments, events, messages}, options, tenants, first + i,
                 bodies->pdata[i]);
    return sql_batch_finish(appointments, error) && sql_batch_finish(events, error) &&
           sql_batch_finish(messages, error) && sql_run(sql, "COMMIT", NULL, error);
}

bool consume_and_write(const Options *options, GError **error)
{
    g_autoptr(GArray) tenants = load_tenants(options, error);
    g_autoptr(Sql) sql = tenants != NULL ? connect_database(options, error) : NULL;
    g_autoptr(Broker) broker =
        sql != NULL ? bench_connect(options, options->broker_url, error) : NULL;
    Instant began = instant_monotonic();
    int prefetch = options->batch == 1 ? 1 : 2 * (int)options->batch;
    if (broker == NULL)
        return false;
    g_autoptr(GPtrArray) queues = text_split_list(options->queues);
    for (guint i = 0; i < queues->len; i++)
        if (!broker_consume(broker, queues->pdata[i], prefetch, error))
            return false;

    for (int64_t done = 0; done < options->count; done += options->batch) {
        g_autoptr(GPtrArray) bodies = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
        uint64_t tag = 0;
        while (bodies->len < MIN(options->batch, options->count - done)) {
            g_autoptr(Delivery) delivery = bench_take(broker, error);
            if (delivery == NULL)
                return false;
            g_ptr_array_add(bodies, g_bytes_new_from_bytes(delivery->body, 0, SEALED_FACTS_SIZE));
            tag = delivery->tag;
        }
        if (!write_batch(sql, options, tenants, done, bodies, error) ||
            !broker_ack_through(broker, tag, error))
            return false;
    }
    return bench_report(began);
}

bool fill_tables(const Options *options, GError **error)
{
    g_autoptr(GArray) tenants = load_tenants(options, error);
    g_autoptr(Sql) sql = tenants != NULL ? connect_database(options, error) : NULL;
    g_autoptr(GBytes) body = g_bytes_new_take(g_malloc0(SEALED_FACTS_SIZE), SEALED_FACTS_SIZE);
    g_autoptr(GPtrArray) bodies = g_ptr_array_new();
    while (bodies->len < options->batch)
        g_ptr_array_add(bodies, body);
    Instant began = instant_monotonic();
    for (int64_t done = 0; sql != NULL && done < options->count; done += options->batch)
        if (!write_batch(sql, options, tenants, done, bodies, error))
            return false;
    return sql != NULL && bench_report(began);
}

bool run_joined_query(const Options *options, GError **error)
{
    g_autoptr(AgentConfig) config = agent_config_new();
    g_autoptr(Sql) sql = connect_database(options, error);
    g_autoptr(Layout) layout = sql != NULL ? layout_discover(sql, config, error) : NULL;
    if (layout == NULL)
        return false;
    g_autoptr(GString) query = query_appointments(layout, config, MODULE_APPOINTMENTS, "");
    g_string_append(query, "a.start_date_time >= CURDATE()");

    Instant began = instant_monotonic();
    g_autoptr(SqlRows) rows = sql_stream(sql, query->str, NULL, error);
    int64_t count = 0;
    while (rows != NULL && sql_next(rows))
        count++;
    return rows != NULL && (count == options->count
                                ? bench_report(began)
                                : fail(error, ERROR_INVALID, "it found %" PRId64 " rows", count));
}
