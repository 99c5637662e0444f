/* The ways of reaching someone, and all that differs between them. */
#pragma once

#include "processor/rules/contact/contact.h"

/* Stored by number, in the provider's `by_email`. */
typedef enum {
    CHANNEL_SMS = 0,
    CHANNEL_EMAIL = 1,
    CHANNEL_WHATSAPP = 2,
    CHANNEL_COUNT,
} Channel;

typedef enum {
    ADDRESS_PHONE,
    ADDRESS_EMAIL,
} AddressKind;

typedef struct {
    AddressKind address;
    const char *address_in_help; /* what stands for one in a command */
    bool has_subject;
    bool counts_segments;
    bool needs_opt_in;
    bool needs_approval;    /* of each text, so that nothing can be added to one */
    bool reaches_landlines; /* as an account may be on any number */
    bool has_aliases;       /* it may know a person by other digits than were dialled */
    bool ids_hold_numbers;  /* its id for a message is made from the patient's number */
    bool hides_numbers;     /* of senders who wish it */
    bool has_buttons;       /* so no typed word confirms or cancels */
    Duration answer_window; /* after a patient's message, for free text; 0 for no limit */
} ChannelTraits;

const ChannelTraits *channel_traits(Channel channel);
/* Borrowed from the contact. NULL if it has none of that kind. */
const char *channel_address(Channel channel, const Contact *contact);
/* What a patient's stated preference says of WhatsApp. */
bool channel_allows_whatsapp(const char *preferred, bool consent_covers_it);
bool channel_takes_answer(Channel channel, Instant written_at, Instant now);
/* What the text takes of a budget. */
int channel_segments(Channel channel, const char *text);
