/* How to reach a patient, from what a clerk typed. */
#pragma once

#include "common/protocol/facts.h"
#include "processor/rules/contact/numbering.h"

/* The most patients of one clinic who may have one number, unless a person allows more. */
#define SHARED_PHONE_LIMIT 20
#define OTHER_PHONE_LIMIT 3

typedef struct {
    Phone phone;
    Phone other_phones[OTHER_PHONE_LIMIT]; /* get no messages, but their opt-outs hold */
    bool phone_mistyped;                   /* there are digits, and they make no number */
    bool phone_shared; /* by so many of the clinic's patients that it is a placeholder */
    bool is_guardian;  /* `phone` is that of a parent or guardian, and the patient is a child */
    bool allows_whatsapp;
    const char *email; /* borrowed; NULL unless it looks like one address */
} Contact;

/* The first valid mobile, else landline, else possible number. Two are never joined into one. */
Phone phone_read(const char *typed, const char *region);
/* From a provider, whose network knows better than the library which numbers exist. */
Phone phone_read_international(const char *written);
bool email_is_plausible(const char *address);
Contact contact_of(const Facts *facts, const char *region);
