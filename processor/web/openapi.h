/* /openapi.json: the embedded file, with all that the tables of routes and actions already say. */
#pragma once

char *openapi_complete(const char *embedded);
