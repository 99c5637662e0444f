/*
 * Whom an appointment's messages are for: one patient at one address. A clerk may correct the
 * number or give the visit to another patient, and what went before has then told nobody new.
 * Each addressee that an appointment has had keeps its number, so an edit that is undone repeats
 * nothing.
 */
#pragma once

#include "common/protocol/facts.h"
#include "processor/rules/tenant/message_rules.h"

#define ADDRESSEES_KEPT 10

/* Short hashes, which are 0 for what is not known. */
typedef struct {
    int64_t number;
    int64_t patient;
    int64_t name;
    int64_t address;
    int64_t merged; /* the record that was last merged into the patient's; it is not stored */
} Addressee;

typedef struct {
    int64_t current;
    int64_t highest;
    GArray *known; /* Addressees, oldest first; empty until the first change */
} Addressees;

Addressee addressee_of(const Facts *facts, const Contact *contact, const MessageRules *rules);
bool addressee_is_same_patient(const Addressee *one, const Addressee *other);

/* After an event. */
void addressees_follow(Addressees *addressees, Addressee before, Addressee after);
/*
 * Before that: makes `before` the same as `after`, as far as a merge of records or its undoing is
 * what changed it. The address counts too if a message has reached the patient at the old one.
 */
void addressees_follow_merges(Addressees *addressees, Addressee *before, Addressee after,
                              const Facts *facts, bool was_reached);
/* For an address that comes and goes with a setting, such as a guardian's. It is safe to repeat. */
void addressees_catch_up(Addressees *addressees, Addressee now);
/* Whether that one is the current patient, at whatever address. */
bool addressees_is_same_patient(const Addressees *addressees, int64_t number);
