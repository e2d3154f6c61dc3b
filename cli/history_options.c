#include "cli/history_options.h"

#include "base/array.h"
#include "cli/command.h"
#include "cli/filter.h"
#include "recorder/import/locate.h"
#include "report/page.h"

HistoryOptions history_options;

static gboolean fail_empty(const History *history, GError **error)
{
    g_autoptr(GString) text = g_string_new("found no shell, file, fetch or MCP call");
    if (history->project)
        g_string_append_printf(text, " of the project %s", history->project);
    g_autofree char *places = history_options.folder ? NULL : locate_describe_places();
    if (places)
        g_string_append_printf(text, " in Gatepost's traces, %s", places);
    else
        g_string_append_printf(text, " in %s", history_options.folder);
    if (history->earlier)
        g_string_append_printf(text, "; --since %s leaves out %u call%s", history_options.since,
                               history->earlier, page_plural(history->earlier));
    else if (history->others->len)
        g_string_append_printf(text, "; its calls are of other tools, such as %s",
                               ((const OtherTool *)history->others->pdata[0])->name);
    else if (history->has_elsewhere)
        g_string_append(text,
                        "; your sessions worked in other folders, so run this in one of those, "
                        "or name the transcripts with --in DIR");
    return error_set(error, ERROR_INPUT, "%s", text->str);
}

History *history_options_gather(GError **error)
{
    HistorySpec spec = {.folder = history_options.folder};
    if (spec.folder && !g_file_test(spec.folder, G_FILE_TEST_IS_DIR)) {
        error_set(error, ERROR_INPUT, "--in: %s is not a folder", spec.folder);
        return NULL;
    }
    if (history_options.since &&
        !filter_read_time("--since", history_options.since, FALSE, &spec.since, error))
        return NULL;
    g_autoptr(History) history = history_gather(&spec, error);
    if (!history)
        return NULL;
    ARRAY_EACH (const char, problem, history->problems)
        command_warn("%s", problem);
    if (history->began_above)
        command_warn("some sessions began above this folder, and are checked as if they had begun "
                     "here; for the settings that they had, run this in %s",
                     history->project);
    if (history->unplaced)
        command_warn("left out %u session%s whose project is not known; --in DIR takes every "
                     "session in a folder",
                     history->unplaced, page_plural(history->unplaced));
    return history->calls->len > 0 || fail_empty(history, error) ? g_steal_pointer(&history) : NULL;
}
