/* Whether a patient agrees to reminders, from the site's own record and its distribution's forms.
 */
#pragma once

#include "common/protocol/facts.h"
#include "plugin-agent/openmrs/layout.h"

/*
 * `own` is the answer in layout->consent, and `on_form` the stored value of layout->form_consent,
 * or NULL. A refusal in either place stands until it is changed in that place.
 */
Answer consent_decide(const Layout *layout, const AgentConfig *config, Answer own,
                      const char *on_form);
