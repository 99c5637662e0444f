#include "processor/rules/contact/channel.h"

#include "common/base/text.h"
#include "processor/rules/text/segments.h"

static const ChannelTraits CHANNELS[CHANNEL_COUNT] = {
    [CHANNEL_SMS] = {ADDRESS_PHONE, "NUMBER", .counts_segments = true},
    [CHANNEL_EMAIL] = {ADDRESS_EMAIL, "ADDRESS", .has_subject = true},
};

const ChannelTraits *channel_traits(Channel channel)
{
    return &CHANNELS[channel];
}

const char *channel_address(Channel channel, const Contact *contact)
{
    if (CHANNELS[channel].address == ADDRESS_EMAIL)
        return contact->email;
    if (contact->phone_shared || contact->phone.is_landline)
        return NULL;
    return text_or_null(contact->phone.text);
}

int channel_segments(Channel channel, const char *text)
{
    return CHANNELS[channel].counts_segments ? segments_count(text) : 0;
}
