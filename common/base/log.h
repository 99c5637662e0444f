/* One line on standard error for each change of state. No field may hold a secret or a patient. */
#pragma once

#include "common/base/value.h"

/* Call it before any thread starts. */
void log_use_json(bool json);

void log_line(const char *level, const char *event, const Field *fields);

/* Gathers lines, for a caller that learns later whether they are true. */
void log_append(GString *lines, const char *level, const char *event, const Field *fields);
void log_flush(GString *lines);

#define LOG_INFO(event, ...) log_line("info", event, FIELDS(__VA_ARGS__))
#define LOG_WARNING(event, ...) log_line("warning", event, FIELDS(__VA_ARGS__))
