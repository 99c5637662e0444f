#include "processor/rules/message/announcement.h"

#include "common/base/text.h"
#include "processor/rules/message/free_text.h"
#include "processor/rules/text/language.h"

Announcement *announcement_new(const char *tenant_id, Instant day)
{
    Announcement *announcement = g_rc_box_new0(Announcement);
    announcement->tenant_id = g_strdup(tenant_id);
    announcement->day = day;
    announcement->translations = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return announcement;
}

Announcement *announcement_ref(Announcement *announcement)
{
    return g_rc_box_acquire(announcement);
}

static void clear(void *data)
{
    Announcement *announcement = data;
    g_free(announcement->tenant_id);
    g_free(announcement->service);
    g_free(announcement->text);
    g_hash_table_unref(announcement->translations);
}

void announcement_unref(Announcement *announcement)
{
    if (announcement != NULL)
        g_rc_box_release_full(announcement, clear);
}

static bool check_language(const Announcement *announcement, const char *code, GError **error)
{
    if (!language_is_known(code))
        return fail(error, ERROR_INVALID, "name the language by its code, such as sw or fr");
    if (g_hash_table_contains(announcement->translations, code))
        return fail(error, ERROR_INVALID, "there are two texts in %s; give one", code);
    return g_hash_table_size(announcement->translations) < TRANSLATION_LIMIT ||
           fail(error, ERROR_INVALID, "give at most %d languages", TRANSLATION_LIMIT);
}

bool announcement_set_text(Announcement *announcement, const char *language, const char *text,
                           GError **error)
{
    g_autofree char *trimmed = text_trimmed(text);
    if (!free_text_check(trimmed, error))
        return false;
    if (language == NULL) {
        text_replace(&announcement->text, trimmed);
        return true;
    }
    g_autofree char *code = g_strstrip(g_ascii_strdown(language, -1));
    if (!check_language(announcement, code, error))
        return false;
    g_hash_table_insert(announcement->translations, g_strdup(code), g_strdup(trimmed));
    return true;
}

const char *announcement_text_in(const Announcement *announcement, const char *said)
{
    g_autoptr(GPtrArray) codes = text_sorted_keys(announcement->translations);
    for (guint i = 0; i < codes->len; i++)
        if (language_matches(codes->pdata[i], said))
            return g_hash_table_lookup(announcement->translations, codes->pdata[i]);
    return announcement->text;
}
