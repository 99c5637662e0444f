#include "processor/transactions/sending/report_attempts.h"

#include "processor/store/sending/send_limits.h"

bool report_attempts(Store *store, const DirectAttempt *attempts, guint count, GError **error)
{
    if (count == 0)
        return true;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(names, (char *)attempts[i].provider);
    g_autoptr(SendLimits) limits = send_limits_lock_circuits(store, names, error);
    if (limits == NULL)
        return false;
    for (guint i = 0; i < count; i++) {
        Circuit *circuit = send_limits_circuit(limits, attempts[i].provider);
        CircuitAttempt attempt = {.began = attempts[i].began,
                                  .mark = send_limits_mark(limits, attempts[i].to)};
        if (circuit != NULL)
            circuit_report(circuit, attempts[i].result, attempt, instant_now());
    }
    return send_limits_save(limits, error);
}
