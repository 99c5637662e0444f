/* The routes that actions have. */
#pragma once

#include "processor/actions/action.h"
#include "processor/web/api_request.h"

/* NULL if the request is to no action's route. */
const Action *api_action_of(const WebRequest *request);
/* It makes transactions of its own. */
MUST_USE bool api_action_perform(const Action *action, ApiRequest *api, GError **error);

/* Those that a request may give. Nothing else reaches an action, so no request can name a file. */
GPtrArray *api_parameters_of(const Action *action);
/* As a member of the body. */
char *api_parameter_name(const Parameter *parameter);
bool api_parameter_is_object(const Parameter *parameter);
bool api_parameter_is_list(const Parameter *parameter);
