#include "plugin-agent/pace.h"

#define SHORTEST_DEFAULT_PAUSE (5 * SECOND)
#define IDLE_TIME_PER_READ_TIME 24
#define IDLE_TIME_PER_LOOK_BACK_TIME 124
#define IDLE_TIME_PER_FAR_LOOK_TIME 499
#define SHORTEST_FAR_LOOK_PAUSE (4 * HOUR)

Duration pace_after_read(const AgentConfig *config, Duration took)
{
    if (config->poll_interval != 0)
        return config->poll_interval;
    return MAX(SHORTEST_DEFAULT_PAUSE, took * IDLE_TIME_PER_READ_TIME);
}

Duration pace_after_look_back(const AgentConfig *config, Duration took)
{
    return config->poll_interval != 0 ? 0 : took * IDLE_TIME_PER_LOOK_BACK_TIME;
}

Duration pace_after_far_look(const AgentConfig *config, Duration took)
{
    /* Whoever sets the pace wants changes seen soon, but not a scan of all history each time. */
    if (config->poll_interval != 0)
        return took * IDLE_TIME_PER_READ_TIME;
    return MAX(SHORTEST_FAR_LOOK_PAUSE, took * IDLE_TIME_PER_FAR_LOOK_TIME);
}
