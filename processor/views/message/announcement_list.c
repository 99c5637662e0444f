#include "processor/views/message/announcement_list.h"

#include "common/base/text.h"
#include "processor/store/message/announcements.h"

bool announcement_list(Store *store, const char *tenant_id, int64_t limit, const Hidden *hidden,
                       RowSink sink, GError **error)
{
    g_autoptr(GPtrArray) all = announcements_read(store, tenant_id, limit, error);
    for (guint i = 0; all != NULL && i < all->len; i++) {
        const Announcement *announcement = all->pdata[i];
        AnnouncementProgress progress;
        /* The name of a service may be a private programme's. */
        if (announcement->service != NULL && hidden != NULL)
            continue;
        if (!announcements_count(store, &announcement->id, hidden, &progress, error))
            return false;
        g_autofree char *day = g_strdup_printf("%.10s", instant_format(announcement->day).text);
        g_autoptr(GPtrArray) codes = text_sorted_keys(announcement->translations);
        SINK_ROW(sink, {"id", as_text(announcement->id.text)},
                 {"tenantId", as_text(announcement->tenant_id)}, {"on", as_text(day)},
                 {"service", as_text(announcement->service)},
                 {"announcedAt", as_time(announcement->announced_at)},
                 {"withdrawn", as_bool(announcement->withdrawn)},
                 {"waiting", as_int(progress.waiting)}, {"sent", as_int(progress.sent)},
                 {"notSent", as_int(progress.not_sent)}, {"text", as_text(announcement->text)},
                 {"languages", as_texts(codes)});
    }
    return all != NULL;
}
