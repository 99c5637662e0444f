/*
 * Reads a whole queue and acknowledges nothing, so its messages go back when the connection closes.
 * Until then they do not expire.
 */
#pragma once

#include "processor/config/centre_config.h"

typedef bool DeliveryVisitor(void *context, const Delivery *delivery, GError **error);

/*
 * For the internal broker, whose messages may move from queue to queue as they expire. It can be
 * repeated, to get what has come since. RabbitMQ 3.10 takes these back in any order.
 */
MUST_USE bool queue_peek_repeatably(Broker *broker, const char *queue, DeliveryVisitor *visit,
                                    void *context, GError **error);
/*
 * For the external broker, where order matters. It may be used once for each queue on a connection,
 * which is then also sent whatever is added to that queue.
 */
MUST_USE bool queue_peek_in_order(Broker *broker, const CentreConfig *config, const char *queue,
                                  DeliveryVisitor *visit, void *context, GError **error);
