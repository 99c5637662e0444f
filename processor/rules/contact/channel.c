#include "processor/rules/contact/channel.h"

#include "common/base/text.h"
#include "processor/rules/text/segments.h"

static const ChannelTraits CHANNELS[CHANNEL_COUNT] = {
    [CHANNEL_SMS] = {ADDRESS_PHONE, "NUMBER", .counts_segments = true},
    [CHANNEL_EMAIL] = {ADDRESS_EMAIL, "ADDRESS", .has_subject = true},
    [CHANNEL_WHATSAPP] = {ADDRESS_PHONE, "NUMBER", .needs_opt_in = true, .needs_approval = true,
                          .reaches_landlines = true, .has_aliases = true, .ids_hold_numbers = true,
                          .hides_numbers = true, .has_buttons = true, .answer_window = DAY},
};

const ChannelTraits *channel_traits(Channel channel)
{
    return &CHANNELS[channel];
}

const char *channel_address(Channel channel, const Contact *contact)
{
    if (CHANNELS[channel].needs_opt_in && !contact->allows_whatsapp)
        return NULL;
    if (CHANNELS[channel].address == ADDRESS_EMAIL)
        return contact->email;
    if (contact->phone_shared ||
        (contact->phone.is_landline && !CHANNELS[channel].reaches_landlines))
        return NULL;
    return text_or_null(contact->phone.text);
}

int channel_segments(Channel channel, const char *text)
{
    return CHANNELS[channel].counts_segments ? segments_count(text) : 0;
}

bool channel_allows_whatsapp(const char *preferred, bool consent_covers_it)
{
    if (preferred == NULL)
        return consent_covers_it;
    return g_regex_match_simple("^\\W*what'?s\\W*app(\\W+messages?)?\\W*$", preferred,
                                G_REGEX_CASELESS, 0);
}

bool channel_takes_answer(Channel channel, Instant written_at, Instant now)
{
    Duration window = CHANNELS[channel].answer_window;
    return window == 0 || now - written_at < window;
}
