/* The agent's routes for other programs: health, metrics and POST /events. */
#pragma once

#include "common/http/web.h"
#include "plugin-agent/report.h"

/* Its context is the Agent. */
WebHandler web_serve;

WebReply web_report(Agent *agent, const char *type, char *(*format)(const Report *));
/* Answers 202 only once the events are on disk. */
WebReply web_store_events(Agent *agent, const GPtrArray *events);
