#include "plugin-agent/pace.h"

#define SHORTEST_DEFAULT_PAUSE (5 * SECOND)
#define IDLE_TIME_PER_READ_TIME 24
#define IDLE_TIME_PER_LOOK_BACK_TIME 99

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
