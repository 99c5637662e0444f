/* A tenant's list of which service is in which programme. */
#pragma once

#include "common/config/settings.h"

#define MAPPING_LIMIT 500

typedef struct {
    char *service; /* a name or a uuid, as it was typed */
    char *folded;
    char *programme; /* or NO_PROGRAMME */
} Mapping;

/* GPtrArray * of Mappings, from "ART Clinic = art, GBV Recovery = silent". */
SettingParser setting_mappings;

/* What is left of a service's name or uuid without its case and spacing. NULL for NULL. */
char *mapping_fold(const char *service);
/* By a folded name or uuid, which may be NULL. */
const Mapping *mapping_find(const GPtrArray *mappings, const char *folded);
/* Whether a list of services, with commas between, has the mapping's. */
bool mapping_is_listed(const Mapping *mapping, const char *services);
bool mapping_names_programme(const GPtrArray *mappings, const char *programme);
