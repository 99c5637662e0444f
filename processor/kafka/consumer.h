/* One member of a consumer group, on one topic: all that is asked of librdkafka. */
#pragma once

#include "common/base/instant.h"
#include "processor/config/kafka_config.h"

#include <stdint.h>

typedef struct Consumer Consumer;

/* It connects by itself, and again whenever it must. */
Consumer *consumer_new(const KafkaConfig *config, GError **error);
void consumer_free(Consumer *consumer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Consumer, consumer_free)

/*
 * Asks the brokers how many records the group has yet to commit. The first success joins the group.
 * A group that has never committed begins at the topic's end.
 */
MUST_USE bool consumer_survey(Consumer *consumer, int64_t *lag, GError **error);

/* The TopicRecords in hand. If there are none, it waits up to `wait` for some. */
const GArray *consumer_fetch(Consumer *consumer, Duration wait);
/* They are stored, so their offsets may be committed. */
void consumer_finish_batch(Consumer *consumer);
