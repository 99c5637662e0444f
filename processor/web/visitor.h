/* Who a request is from: a program with a token, or a person whose device has a cookie. */
#pragma once

#include "common/http/web.h"
#include "processor/rules/access/access.h"
#include "processor/store/store.h"

typedef struct {
    Access *access; /* NULL unless they are known */
    bool is_person;
} Visitor;

MUST_USE bool visitor_identify(Store *store, const WebRequest *request, Visitor *visitor,
                               GError **error);
void visitor_clear(Visitor *visitor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Visitor, visitor_clear)

/* For the audit list. */
char *visitor_actor(const Visitor *visitor);
/* ERROR_DENIED for a POST that a form on another site could have sent. */
MUST_USE bool visitor_check_not_forged(const WebRequest *request, GError **error);
