#include "processor/rules/replies/reply_action.h"

ReplyAction reply_action(CallbackKind kind, Intent intent, bool was_reminded)
{
    if (kind == CALLBACK_OPT_OUT || intent == INTENT_STOP)
        return ACTION_STOP;
    if (kind == CALLBACK_OPT_IN || intent == INTENT_START)
        return ACTION_START;
    /* Staff answer a page with "yes" too, but a doctor may also be a patient. */
    if (intent == INTENT_ACKNOWLEDGE || (intent == INTENT_CONFIRM && !was_reminded))
        return ACTION_ACKNOWLEDGE;
    return ACTION_ANSWER;
}

ReplyOutcome reply_outcome_of_stop(Intent intent)
{
    return intent == INTENT_CANCEL ? REPLY_OPTED_OUT_BY_CANCEL : REPLY_OPTED_OUT;
}

ReplyOutcome reply_outcome_without_phone(Intent intent)
{
    return intent == INTENT_STOP ? REPLY_UNCLEAR : REPLY_NOT_A_PHONE;
}
