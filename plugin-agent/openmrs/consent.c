#include "plugin-agent/openmrs/consent.h"

#include "common/base/text.h"

/* The dictionary's "no" comes first, because consent_yes holds ids that differ between sites. */
static bool gives_consent(const Layout *layout, const AgentConfig *config, const char *answer)
{
    if (text_list_has(layout->consent_refused_ids->str, answer))
        return false;
    return text_list_has(layout->consent_given_ids->str, answer) ||
           text_equal(answer, layout->true_concept) || text_list_has(config->consent_yes, answer);
}

Answer consent_decide(const Layout *layout, const AgentConfig *config, Answer own,
                      const char *on_form)
{
    if (on_form == NULL || own == ANSWER_NO)
        return own;
    return gives_consent(layout, config, on_form) ? ANSWER_YES : ANSWER_NO;
}
