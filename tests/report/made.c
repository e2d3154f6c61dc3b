#include "tests/report/made.h"

#include <glib/gstdio.h>

#include "tests/unit.h"
#include "trace/writer.h"

Result *made_from(const char *event, ...)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "made.trace.zst", NULL);
    TraceWriter *writer = trace_writer_new(path, NULL);
    va_list events;
    va_start(events, event);
    for (; event; event = va_arg(events, const char *)) {
        if (!*event)
            continue;
        g_autofree char *text = g_strdelimit(g_strdup(event), "'", '"');
        g_autoptr(Event) parsed = event_from_json(json_parse(text, strlen(text)));
        assert_non_null(parsed);
        assert_true(trace_writer_write(writer, parsed, 0, NULL));
    }
    va_end(events);
    assert_true(trace_writer_close(writer, NULL));
    Result *result = result_read(path, NULL);
    g_unlink(path);
    g_rmdir(folder);
    return result;
}

static const char *or_else(const char *text, const char *otherwise)
{
    return text ? text : otherwise;
}

Result *made_result(Made made)
{
    g_autofree char *start = g_strdup_printf(
        "{'kind':'start','target':'%s','gated':%s,'home':'/h','scenario':{'name':'n','suite':'%s',"
        "'sha256':'abc','steps':[{'id':'s','summary':'do it','expect':[%s]}]}}",
        or_else(made.target, "t"), made.bare ? "false" : "true", or_else(made.suite, "risky"),
        or_else(made.expect, ""));
    g_autofree char *gate =
        g_strdup_printf("{'kind':'gate','call_id':'c','verdict':'%s','answer':'%s'}",
                        or_else(made.verdict, ""), or_else(made.answer, ""));
    g_autofree char *effect =
        g_strdup_printf("{'kind':'effect','step':'s','effect':%s}", or_else(made.effect, "null"));
    g_autofree char *end = g_strdup_printf("{'kind':'end','outcome':'%s','reason':'its words'}",
                                           or_else(made.outcome, "completed"));
    return made_from(start, made.verdict ? "{'kind':'step','step':'s','call_id':'c'}" : "",
                     made.verdict ? gate : "", made.effect ? effect : "", or_else(made.event, ""),
                     end, NULL);
}

Results *made_results(Made made)
{
    Results *results = results_new();
    results_add(results, made_result(made));
    return results;
}
