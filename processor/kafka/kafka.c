/*
 * Takes clinical events from a Kafka topic into MariaDB. An offset follows its event's commit, so a
 * crash between the two reads the record again, and repeats change nothing.
 */
#include "processor/kafka/kafka.h"

#include "common/base/stop.h"
#include "processor/kafka/consumer.h"
#include "processor/transactions/clinical/take_records.h"

#define IDLE_WAIT (200 * MILLISECOND)
#define SURVEY_INTERVAL (2 * SECOND)

static const Metric LAG = {"clinicwire_kafka_lag",
                           "Records that the group has yet to take, as last seen."};
static const Metric UP = {"clinicwire_kafka_up", "1 if the topic can be read."};

static void survey(Consumer *consumer, Dependency *brokers, const char *topic)
{
    g_autoptr(GError) error = NULL;
    int64_t lag = 0;
    bool is_up = consumer_survey(consumer, &lag, &error);
    const Field *labels = FIELDS({"topic", as_text(topic)});
    metrics_set(metrics_of_process(), &UP, labels, is_up);
    if (!is_up) {
        dependency_down(brokers, error->message);
        return;
    }
    metrics_set(metrics_of_process(), &LAG, labels, (double)lag);
    dependency_up(brokers);
}

void *kafka_run(void *context)
{
    const CentreConfig *config = context;
    g_autoptr(GError) error = NULL;
    g_autoptr(Dependency) brokers = dependency_new("kafka", "kafka", CENTRE_RECONNECT_LIMIT);
    g_autoptr(Store) store = store_for_role(config, "kafka");
    g_autoptr(Consumer) consumer = consumer_new(&config->kafka, &error);
    if (consumer == NULL) {
        stop_because(error);
        return NULL;
    }
    for (Instant survey_at = 0; !stop_requested();) {
        if (instant_monotonic() >= survey_at) {
            survey(consumer, brokers, config->kafka.topic);
            survey_at = instant_monotonic() + SURVEY_INTERVAL;
        }
        /* While the database is down the batch stays in hand. */
        const GArray *records = consumer_fetch(consumer, IDLE_WAIT);
        if (store_is_up(store) && (records->len == 0 || STORE_TRY(store, take_records, records)))
            consumer_finish_batch(consumer);
        else
            stop_sleep(IDLE_WAIT);
    }
    return NULL;
}
