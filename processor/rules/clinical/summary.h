/* A discharge summary, in plain text. */
#pragma once

#include "processor/rules/tenant/tenant.h"

/* Its key in the bucket, the same each time. It has only characters that need no escaping. */
char *summary_key(const char *tenant_id, const char *encounter_id);
/* `booked` has the patient's Appointments, in order of start. */
char *summary_text(const Tenant *tenant, const ClinicalEvent *event, const GPtrArray *booked);
/* The patient's identifier in such a text, or NULL. */
char *summary_identifier(const char *text);
