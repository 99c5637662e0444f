#include "processor/kafka/consumer.h"

#include "common/base/log.h"
#include "common/base/text.h"
#include "common/protocol/event.h"
#include "processor/transactions/clinical/take_records.h"

#include <librdkafka/rdkafka.h>

#define BATCH 100
#define PATIENCE_MS 3000
#define CLOSING_PATIENCE (5 * SECOND)
/* 2.6.1. Earlier ones repeat their nonce in a SCRAM login, which Kafka 4 calls bad credentials. */
#define FIRST_VERSION_WITH_SOUND_SCRAM 0x02060100

typedef rd_kafka_topic_partition_list_t Partitions;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Partitions, rd_kafka_topic_partition_list_destroy)

struct Consumer {
    const KafkaConfig *config;
    rd_kafka_t *client;
    bool has_joined;
    bool saw_no_topic; /* so whatever the topic holds is new */
    char *complaint;   /* the library's latest, which says more than a timeout does */
    char *refusal;     /* of a fetch or of the group, since the last survey */
    GArray *records;
    GAsyncQueue *closed;
};

static char *explain_refused_login(const KafkaConfig *config, const char *reason)
{
    bool uses_scram = g_ascii_strcasecmp(config->sasl, "PLAIN") != 0;
    if (!uses_scram || rd_kafka_version() >= FIRST_VERSION_WITH_SOUND_SCRAM)
        return g_strdup_printf("%s; check kafka_user, kafka_password and kafka_sasl", reason);
    return g_strdup_printf(
        "the login was refused, and Kafka 4 refuses every SCRAM login from this machine's "
        "librdkafka %s, even with the right password; run this role with librdkafka 2.6.1 or "
        "later, as on Debian 13, or set kafka_sasl = PLAIN if the brokers offer it; with an older "
        "Kafka, check kafka_user and kafka_password; the library said: %s",
        rd_kafka_version_str(), reason);
}

static void note_error(rd_kafka_t *client G_GNUC_UNUSED, int code, const char *reason, void *data)
{
    Consumer *consumer = data;
    if (code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN)
        return;
    g_free(consumer->complaint);
    consumer->complaint = code == RD_KAFKA_RESP_ERR__AUTHENTICATION
                              ? explain_refused_login(consumer->config, reason)
                              : g_strdup(reason);
}

static const char *protocol_of(const KafkaConfig *config)
{
    if (config->user != NULL)
        return config->tls ? "sasl_ssl" : "sasl_plaintext";
    return config->tls ? "ssl" : "plaintext";
}

static rd_kafka_t *open_client(Consumer *consumer, GError **error)
{
    const KafkaConfig *config = consumer->config;
    g_autofree char *mechanism = g_ascii_strup(config->sasl, -1);
    const char *const settings[][2] = {
        {"bootstrap.servers", config->brokers},
        {"group.id", config->group},
        {"client.id", "clinicwire"},
        {"security.protocol", protocol_of(config)},
        {"ssl.ca.location", config->ca_file},
        {"ssl.endpoint.identification.algorithm", "https"},
        {"sasl.mechanism", config->user != NULL ? mechanism : NULL},
        {"sasl.username", config->user},
        {"sasl.password", config->password},
        /* Only what consumer_finish_batch() has stored is ever committed. */
        {"enable.auto.offset.store", "false"},
        {"auto.commit.interval.ms", "500"},
        /* For a partition that is added later, all of which is new. */
        {"auto.offset.reset", "earliest"},
        {"topic.metadata.refresh.interval.ms", "10000"},
        {"session.timeout.ms", "10000"},
        {"socket.timeout.ms", "10000"},
        {"reconnect.backoff.max.ms", "2000"},
        {"queued.max.messages.kbytes", "8192"},
    };
    char problem[256] = "";
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    rd_kafka_conf_set_opaque(conf, consumer);
    rd_kafka_conf_set_error_cb(conf, note_error);
    rd_kafka_conf_set_log_cb(conf, NULL);
    bool is_valid = true;
    for (size_t i = 0; i < G_N_ELEMENTS(settings) && is_valid; i++)
        is_valid = settings[i][1] == NULL ||
                   rd_kafka_conf_set(conf, settings[i][0], settings[i][1], problem,
                                     sizeof problem) == RD_KAFKA_CONF_OK;
    rd_kafka_t *client =
        is_valid ? rd_kafka_new(RD_KAFKA_CONSUMER, conf, problem, sizeof problem) : NULL;
    if (client == NULL) {
        rd_kafka_conf_destroy(conf);
        error_set(error, ERROR_INVALID, "kafka: %s; check the kafka_ settings", problem);
    }
    return client;
}

static void record_clear(void *data)
{
    TopicRecord *record = data;
    g_bytes_unref(record->body);
    g_free(record->tenant_header);
}

Consumer *consumer_new(const KafkaConfig *config, GError **error)
{
    g_autoptr(Consumer) consumer = g_new0(Consumer, 1);
    consumer->config = config;
    consumer->records = g_array_new(FALSE, FALSE, sizeof(TopicRecord));
    g_array_set_clear_func(consumer->records, record_clear);
    consumer->client = open_client(consumer, error);
    if (consumer->client == NULL)
        return NULL;
    rd_kafka_poll_set_consumer(consumer->client);
    return g_steal_pointer(&consumer);
}

static void *close_and_free(void *data)
{
    Consumer *consumer = data;
    g_autoptr(GAsyncQueue) closed = consumer->closed;
    if (consumer->client != NULL) {
        rd_kafka_consumer_close(consumer->client);
        rd_kafka_destroy(consumer->client);
    }
    g_array_unref(consumer->records);
    g_free(consumer->complaint);
    g_free(consumer->refusal);
    g_free(consumer);
    g_async_queue_push(closed, closed);
    return NULL;
}

/* Closing commits, which has no time limit while the brokers are down. It is safe to go without. */
void consumer_free(Consumer *consumer)
{
    if (consumer == NULL)
        return;
    g_autoptr(GAsyncQueue) closed = g_async_queue_new();
    consumer->closed = g_async_queue_ref(closed);
    GThread *closing = g_thread_new("kafka closing", close_and_free, consumer);
    if (g_async_queue_timeout_pop(closed, CLOSING_PATIENCE) != NULL)
        g_thread_join(closing);
    else
        g_thread_unref(closing);
}

static bool succeeds(const Consumer *consumer, rd_kafka_resp_err_t code, GError **error)
{
    /* Brokers' own codes are above zero. */
    bool has_better_words = code < 0 && consumer->complaint != NULL;
    return code == RD_KAFKA_RESP_ERR_NO_ERROR ||
           fail(error, ERROR_UNAVAILABLE, "%s at %s: %s", consumer->config->topic,
                consumer->config->brokers,
                has_better_words ? consumer->complaint : rd_kafka_err2str(code));
}

static rd_kafka_resp_err_t list_partitions(Consumer *consumer, Partitions *partitions)
{
    const char *name = consumer->config->topic;
    const rd_kafka_metadata_t *metadata = NULL;
    rd_kafka_topic_t *topic = rd_kafka_topic_new(consumer->client, name, NULL);
    if (topic == NULL)
        return rd_kafka_last_error();
    rd_kafka_resp_err_t code =
        rd_kafka_metadata(consumer->client, 0, topic, &metadata, PATIENCE_MS);
    rd_kafka_topic_destroy(topic);
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR)
        return code;
    code = metadata->topic_cnt == 1 ? metadata->topics->err : RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC;
    for (int i = 0; code == RD_KAFKA_RESP_ERR_NO_ERROR && i < metadata->topics->partition_cnt; i++)
        rd_kafka_topic_partition_list_add(partitions, name, metadata->topics->partitions[i].id);
    rd_kafka_metadata_destroy(metadata);
    consumer->saw_no_topic |= code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
    return code;
}

/* For all partitions at once. The library's call for watermarks outlasts its timeout by minutes. */
static rd_kafka_resp_err_t find_edge(const Consumer *consumer, Partitions *partitions, int64_t edge)
{
    for (int i = 0; i < partitions->cnt; i++)
        partitions->elems[i].offset = edge;
    return rd_kafka_offsets_for_times(consumer->client, partitions, PATIENCE_MS);
}

static rd_kafka_resp_err_t first_failure(const Partitions *partitions)
{
    for (int i = 0; i < partitions->cnt; i++)
        if (partitions->elems[i].err != RD_KAFKA_RESP_ERR_NO_ERROR)
            return partitions->elems[i].err;
    return RD_KAFKA_RESP_ERR_NO_ERROR;
}

/* Moves each offset from what is committed to where a first start would begin. */
static rd_kafka_resp_err_t measure(const Consumer *consumer, Partitions *partitions, int64_t *lag,
                                   bool *has_committed)
{
    g_autoptr(Partitions) firsts = rd_kafka_topic_partition_list_copy(partitions);
    g_autoptr(Partitions) ends = rd_kafka_topic_partition_list_copy(partitions);
    rd_kafka_resp_err_t code = rd_kafka_committed(consumer->client, partitions, PATIENCE_MS);
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR)
        code = find_edge(consumer, firsts, RD_KAFKA_OFFSET_BEGINNING);
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR)
        code = find_edge(consumer, ends, RD_KAFKA_OFFSET_END);
    const Partitions *const answers[] = {partitions, firsts, ends};
    for (size_t i = 0; code == RD_KAFKA_RESP_ERR_NO_ERROR && i < G_N_ELEMENTS(answers); i++)
        code = first_failure(answers[i]);
    for (int i = 0; code == RD_KAFKA_RESP_ERR_NO_ERROR && i < partitions->cnt; i++) {
        rd_kafka_topic_partition_t *each = &partitions->elems[i];
        int64_t first =
            rd_kafka_topic_partition_list_find(firsts, each->topic, each->partition)->offset;
        int64_t end =
            rd_kafka_topic_partition_list_find(ends, each->topic, each->partition)->offset;
        *has_committed |= each->offset >= 0;
        *lag += MAX(end - MAX(each->offset, first), 0);
        each->offset = consumer->saw_no_topic ? first : end;
    }
    return code;
}

/* A first start commits at once: otherwise a restart would pass over what came in between. */
static rd_kafka_resp_err_t join(Consumer *consumer, const Partitions *starts, bool has_committed,
                                int64_t *lag)
{
    if (!has_committed) {
        rd_kafka_resp_err_t code = rd_kafka_commit(consumer->client, starts, 0);
        if (code != RD_KAFKA_RESP_ERR_NO_ERROR)
            return code;
        int64_t passed_over = consumer->saw_no_topic ? 0 : *lag;
        LOG_INFO("kafka.first_start", {"topic", as_text(consumer->config->topic)},
                 {"passedOver", as_int(passed_over)});
        *lag -= passed_over;
    }
    g_autoptr(Partitions) topics = rd_kafka_topic_partition_list_new(1);
    rd_kafka_topic_partition_list_add(topics, consumer->config->topic, RD_KAFKA_PARTITION_UA);
    rd_kafka_resp_err_t code = rd_kafka_subscribe(consumer->client, topics);
    consumer->has_joined = code == RD_KAFKA_RESP_ERR_NO_ERROR;
    return code;
}

bool consumer_survey(Consumer *consumer, int64_t *lag, GError **error)
{
    g_autoptr(Partitions) partitions = rd_kafka_topic_partition_list_new(1);
    g_autofree char *refusal = g_steal_pointer(&consumer->refusal);
    bool has_committed = false;
    *lag = 0;
    rd_kafka_resp_err_t code = list_partitions(consumer, partitions);
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR)
        code = measure(consumer, partitions, lag, &has_committed);
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR && !consumer->has_joined)
        code = join(consumer, partitions, has_committed, lag);
    /* This brings the library's complaint, and no record, since it has not joined. */
    if (!consumer->has_joined)
        consumer_fetch(consumer, 0);
    if (!succeeds(consumer, code, error))
        return false;
    g_clear_pointer(&consumer->complaint, g_free);
    return refusal == NULL || fail(error, ERROR_UNAVAILABLE, "%s", refusal);
}

static char *header_of(const rd_kafka_message_t *message, const char *name)
{
    rd_kafka_headers_t *headers = NULL;
    const void *value = NULL;
    size_t size = 0;
    bool has_it =
        rd_kafka_message_headers(message, &headers) == RD_KAFKA_RESP_ERR_NO_ERROR &&
        rd_kafka_header_get_last(headers, name, &value, &size) == RD_KAFKA_RESP_ERR_NO_ERROR;
    return has_it && value != NULL ? g_utf8_make_valid(value, (gssize)size) : NULL;
}

static void take(Consumer *consumer, const rd_kafka_message_t *message)
{
    /* One byte too many is enough to have it refused. */
    TopicRecord record = {g_bytes_new(message->payload, MIN(message->len, EVENT_SIZE_LIMIT + 1)),
                          header_of(message, consumer->config->tenant_key)};
    g_array_append_val(consumer->records, record);
}

const GArray *consumer_fetch(Consumer *consumer, Duration wait)
{
    GArray *records = consumer->records;
    for (bool more = records->len == 0; more && records->len < BATCH; wait = 0) {
        rd_kafka_message_t *message =
            rd_kafka_consumer_poll(consumer->client, (int)(wait / MILLISECOND));
        if (message == NULL)
            break;
        more = message->err == RD_KAFKA_RESP_ERR_NO_ERROR;
        if (more)
            take(consumer, message);
        else
            text_replace(&consumer->refusal, rd_kafka_err2str(message->err));
        rd_kafka_message_destroy(message);
    }
    return records;
}

void consumer_finish_batch(Consumer *consumer)
{
    /*
     * Positions also pass the markers of transactions, which would otherwise show as lag. A
     * partition that has gone to another member has none, and that member reads these again.
     */
    g_autoptr(Partitions) own = NULL;
    if (rd_kafka_assignment(consumer->client, &own) == RD_KAFKA_RESP_ERR_NO_ERROR &&
        rd_kafka_position(consumer->client, own) == RD_KAFKA_RESP_ERR_NO_ERROR)
        rd_kafka_offsets_store(consumer->client, own);
    g_array_set_size(consumer->records, 0);
}
