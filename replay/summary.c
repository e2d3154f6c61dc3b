#include "replay/summary.h"

#include "base/array.h"
#include "base/text.h"
#include "replay/redacted.h"
#include "report/page.h"
#include "trace/redact.h"

gboolean replay_summary_has_mismatch(const ReplaySummary *summary)
{
    return summary->unmatched || summary->missed;
}

static void add_count(GString *text, guint count, const char *what)
{
    if (count)
        g_string_append_printf(text, ", %u %s", count, what);
}

char *replay_summary_describe(const ReplaySummary *summary)
{
    GString *text = g_string_new(NULL);
    guint unused = 0;
    ARRAY_EACH (const UnusedReply, reply, summary->unused) {
        const RecordedExchange *exchange = reply->exchange;
        if (exchange_kind_is_optional(reply->kind))
            continue;
        unused++;
        g_autofree char *request = g_strconcat(exchange->method, " ", exchange->path, NULL);
        g_autofree char *line = text_line(request, PAGE_COLUMNS);
        g_string_append_printf(text, "unused: exchange %d, %s%s%s\n", (int)exchange->number, line,
                               exchange->turn ? ", " : "",
                               exchange->turn ? purpose_names[exchange->purpose] : "");
    }
    g_string_append_printf(text, "%u served", summary->served);
    add_count(text, summary->repeated, "repeated");
    add_count(text, summary->improvised, "improvised");
    add_count(text, summary->live, "live");
    add_count(text, summary->unmatched, "unmatched");
    add_count(text, summary->unservable, "unservable");
    add_count(text, summary->redacted->len, "with " REDACTED);
    add_count(text, unused, "unused");
    if (summary->missed)
        g_string_append_printf(text, ", %u of which %s requires", summary->missed,
                               summary->missed_by);
    return g_string_free(g_string_append_c(text, '.'), FALSE);
}

cJSON *replay_summary_to_json(const ReplaySummary *summary)
{
    cJSON *json = cJSON_CreateObject();
    json_set_int(json, "format", 1);
    json_set_int(json, "served", summary->served);
    json_set_int(json, "repeated", summary->repeated);
    json_set_int(json, "improvised", summary->improvised);
    json_set_int(json, "unmatched", summary->unmatched);
    json_set_int(json, "unservable", summary->unservable);
    json_set_int(json, "live", summary->live);
    json_set_int(json, "missed", summary->missed);
    cJSON *differences = cJSON_AddArrayToObject(json, "differences");
    ARRAY_EACH (const Difference, difference, summary->differences)
        cJSON_AddItemToArray(differences, difference_to_json(difference));
    json_set(json, "redacted", redacted_to_json(summary->redacted));
    cJSON *unused = cJSON_AddArrayToObject(json, "unused");
    ARRAY_EACH (const UnusedReply, reply, summary->unused) {
        const RecordedExchange *exchange = reply->exchange;
        cJSON *entry = json_push_object(unused);
        json_set_int(entry, "exchange", exchange->number);
        json_set_text(entry, "method", exchange->method);
        json_set_text(entry, "path", exchange->path);
        json_set_text(entry, "purpose", exchange->turn ? purpose_names[exchange->purpose] : NULL);
    }
    return json;
}
