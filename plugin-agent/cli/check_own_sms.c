/* The part of `check` that finds reminders that the distribution sends by itself. */
#include "plugin-agent/cli/commands.h"

#include "common/base/text.h"

#define SUBJECT "OpenMRS's own SMS"

static void check_sms_properties(CheckReport *report, const Dictionary *dictionary)
{
    g_autoptr(GPtrArray) switches = dictionary_known(dictionary, TOPIC_SMS_PROPERTIES);
    for (guint i = 0; i < switches->len; i++) {
        const char *name = ((const Known *)switches->pdata[i])->row.word;
        if (text_alike(dictionary_property(dictionary, name), "true"))
            check_report_add(report, SUBJECT, VERDICT_FAILED,
                             "it is on, so patients would hear twice; set the global property %s "
                             "to false",
                             name);
        else if (dictionary_property(dictionary, name) != NULL)
            check_report_add(report, SUBJECT, VERDICT_OK, "%s is off", name);
    }
}

/* A task that is stopped, and starts with OpenMRS, would be back after the next power cut. */
static bool check_sms_tasks(CheckReport *report, const Snapshot *snapshot, GError **error)
{
    if (!layout_has_columns(snapshot->layout, "scheduler_task_config",
                            "name,schedulable_class,started,start_on_startup"))
        return true;
    g_autoptr(GPtrArray) tasks = dictionary_known(snapshot->layout->dictionary, TOPIC_SMS_TASKS);
    for (guint i = 0; i < tasks->len; i++) {
        const Value class = as_text(((const Known *)tasks->pdata[i])->row.word);
        g_autoptr(GPtrArray) names = sql_query_texts(
            snapshot->sql,
            "SELECT name FROM scheduler_task_config WHERE (started OR start_on_startup)"
            " AND ? IN (schedulable_class, SUBSTRING_INDEX(schedulable_class, '.', -1))",
            VALUES(class), error);
        if (names == NULL)
            return false;
        if (names->len == 0 && text_equal(((const Known *)tasks->pdata[i])->distribution,
                                          snapshot->layout->distribution))
            check_report_add(report, SUBJECT, VERDICT_OK, "%s is off", class.text);
        for (guint n = 0; n < names->len; n++)
            check_report_add(report, SUBJECT, VERDICT_FAILED,
                             "it is on, so patients would hear twice; in Manage Scheduler, stop "
                             "the task \"%s\" and untick its Start on startup",
                             (const char *)names->pdata[n]);
    }
    return true;
}

bool check_own_sms(CheckReport *report, const Snapshot *snapshot, GError **error)
{
    check_sms_properties(report, snapshot->layout->dictionary);
    return check_sms_tasks(report, snapshot, error);
}
