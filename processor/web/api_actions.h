/* The routes that actions have, and their part of openapi.json. */
#pragma once

#include "processor/actions/action.h"
#include "processor/web/api_request.h"

/* NULL if the request is to no action's route. */
const Action *api_action_of(const WebRequest *request);
/* It makes transactions of its own. */
MUST_USE bool api_action_perform(const Action *action, ApiRequest *api, GError **error);
/* Adds the actions to the text of files/openapi.json, which has only what some of them answer. */
char *api_actions_describe(const char *openapi);
