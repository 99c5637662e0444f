#include "common/cli/cluster_check.h"

void cluster_check(CheckReport *report, const char *subject, const BrokerTarget *target)
{
    if (target->endpoints->len == 1)
        return;
    for (guint i = 0; i < target->endpoints->len; i++) {
        g_autoptr(GPtrArray) one = g_ptr_array_new();
        g_ptr_array_add(one, target->endpoints->pdata[i]);
        g_autoptr(GError) error = NULL;
        g_autoptr(Broker) node = broker_connect(
            &(BrokerTarget){.endpoints = one, .trust = target->trust}, "clinicwire check", &error);
        if (node == NULL)
            check_report_add(
                report, subject, VERDICT_WARNING,
                "%s; another address serves, but start this node or correct its address",
                error->message);
    }
}
