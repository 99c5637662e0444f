/* The database settings in OpenMRS's own openmrs-runtime.properties. */
#pragma once

#include "common/config/endpoint.h"

/* The first of the places where OpenMRS looks that has the file, or NULL. */
char *properties_find(void);
/* OpenMRS's own login, which can write: use it to look, and never store it. */
Endpoint *properties_read_database(const char *path, GError **error);
