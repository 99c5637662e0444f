/* A programme's patients, split at random between arms, to learn which brings more of them. */
#pragma once

#include "common/base/instant.h"

#define ARM_LIMIT 6
#define TRIAL_NAME_SIZE 64

typedef struct {
    char programme[TRIAL_NAME_SIZE];
    int64_t weight;
} Arm;

/* A plain value. */
typedef struct {
    char name[TRIAL_NAME_SIZE];
    char programme[TRIAL_NAME_SIZE];
    int arm_count;
    Arm arms[ARM_LIMIT]; /* the others are compared with the first */
    int64_t size;        /* visits in each arm, before which nothing is concluded */
    Instant started_at;
    Instant stopped_at;
} Trial;

/* From "art=50,art-short=50". Without weights the arms are equal. */
MUST_USE bool trial_parse_arms(Trial *trial, const char *text, GError **error);
char *trial_format_arms(const Trial *trial);
/* The index of the arm of the patient who has this keyed hash. */
int trial_arm_of(const Trial *trial, uint64_t hash);
bool trial_names_programme(const Trial *trial, const char *programme);
