#include "plugin-agent/state/site_terms.h"

#include "common/base/text.h"

bool site_terms_read(State *state, Terms *terms)
{
    g_autoptr(SqliteRows) rows =
        sqlite_query(state->sqlite, "SELECT terms FROM agent WHERE terms IS NOT NULL", NULL);
    g_autoptr(GBytes) body = sqlite_next(rows) ? sqlite_take_bytes(rows) : NULL;
    g_autoptr(Json) object = body != NULL ? json_parse_object(body, NULL) : NULL;
    return object != NULL && terms_from_json(terms, object, NULL);
}

Id site_terms_id(State *state)
{
    g_auto(Terms) terms = {0};
    return site_terms_read(state, &terms) ? terms_id(&terms) : id_from_text(NO_TERMS);
}

void site_terms_save(State *state, const Terms *terms)
{
    if (text_equal(site_terms_id(state).text, terms_id(terms).text))
        return;
    g_autoptr(GBytes) body = terms_format(terms);
    sqlite_run(state->sqlite, "UPDATE agent SET terms = ?", VALUES(as_bytes(body)));
    state->look_back = (LookBack){0};
}
