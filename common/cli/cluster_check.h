/* A mistyped node is passed over in silence until the day that it is needed, so `check` tries all.
 */
#pragma once

#include "common/amqp/broker.h"
#include "common/cli/check_report.h"

/* Warns of each address that cannot be used. It is for a broker that answers at another. */
void cluster_check(CheckReport *report, const char *subject, const BrokerTarget *target);
