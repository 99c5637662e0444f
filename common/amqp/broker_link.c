#include "common/amqp/broker_link.h"

#include "common/base/stop.h"

bool broker_link_connect(BrokerLink *link)
{
    if (link->broker != NULL)
        return true;
    if (dependency_wait(link->dependency) > 0)
        return false;
    g_autoptr(GError) error = NULL;
    link->broker = broker_connect(link->target, link->purpose, &error);
    if (link->broker == NULL ||
        (link->greet != NULL && !link->greet(link->broker, link->context, &error))) {
        broker_link_fail(link, error);
        return false;
    }
    dependency_up(link->dependency);
    return true;
}

bool broker_link_pump(BrokerLink *link, Duration wait)
{
    if (link->broker == NULL) {
        stop_sleep(wait);
        return false;
    }
    g_autoptr(GError) error = NULL;
    if (!broker_pump(link->broker, wait, &error)) {
        broker_link_fail(link, error);
        return false;
    }
    const char *alarm = broker_blocked(link->broker);
    if (alarm == NULL) {
        dependency_up(link->dependency);
        return true;
    }
    g_autofree char *problem = g_strdup_printf("the broker takes no messages: it is %s", alarm);
    dependency_down(link->dependency, problem);
    return true;
}

void broker_link_fail(BrokerLink *link, const GError *cause)
{
    g_clear_pointer(&link->broker, broker_free);
    dependency_down(link->dependency, cause->message);
    if (error_is(cause, ERROR_SETUP))
        stop_because(cause);
}

void broker_link_clear(BrokerLink *link)
{
    g_clear_pointer(&link->broker, broker_free);
    g_clear_pointer(&link->dependency, dependency_free);
}
