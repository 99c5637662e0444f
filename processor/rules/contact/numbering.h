/* libphonenumber, behind a C interface. */
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    NUMBER_IMPOSSIBLE,
    NUMBER_POSSIBLE, /* of a mobile's length, but in no range that the library's old data knows */
    NUMBER_VALID,
} NumberGrade;

typedef struct {
    char text[24]; /* E.164, or empty */
    bool is_valid; /* and not merely of a possible length */
    bool is_landline;
} Phone;

/* Even an impossible number has its text, if its country can be told. */
NumberGrade numbering_read(const char *digits, const char *region, Phone *phone);
bool numbering_knows_region(const char *region);

#ifdef __cplusplus
}
#endif
