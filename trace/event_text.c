/* Summaries and search show whatever an event holds, of any type and under any kind: a reporting
 * agent or a later release may have written it. So they walk its stored JSON. */
#include "trace/event_text.h"

#include <string.h>
#include <time.h>

#include "base/array.h"
#include "base/text.h"
#include "trace/redact.h"

gint64 event_parse_time_us(const char *text)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) time = text ? g_date_time_new_from_iso8601(text, utc) : NULL;
    return time ? g_date_time_to_unix(time) * G_USEC_PER_SEC + g_date_time_get_microsecond(time)
                : 0;
}

gint64 event_parse_time(const char *text)
{
    return event_parse_time_us(text) / G_USEC_PER_SEC;
}

gint64 event_time(const Event *event)
{
    return event_parse_time(event->time);
}

gint64 event_time_us(const Event *event)
{
    return event_parse_time_us(event->time);
}

char *event_print_time(gint64 time_us)
{
    time_us = MAX(time_us, 0);
    time_t seconds = time_us / G_USEC_PER_SEC;
    struct tm fields;
    char text[32];
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &fields));
    return g_strdup_printf("%s.%03dZ", text, (int)(time_us / 1000 % 1000));
}

char *event_format_time(gint64 seconds, const char *format)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(seconds);
    return time ? g_date_time_format(time, format) : g_strdup("");
}

const char *event_call_subject(const cJSON *arguments)
{
    static const char *const keys[] = {"",    "command", "cmd",   "file_path",   "filePath", "path",
                                       "url", "pattern", "query", "description", "message"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (json_text(arguments, keys[i]))
            return json_text(arguments, keys[i]);
    }
    return NULL;
}

/* Texts and numbers as they are, and lists and objects as their parts with blanks between. */
static void append_value(GString *out, const cJSON *value)
{
    if (cJSON_IsString(value)) {
        g_string_append(out, value->valuestring);
    } else if (value->child) {
        JSON_EACH (item, value) {
            if (item->string)
                g_string_append_printf(out, "%s ", item->string);
            append_value(out, item);
            g_string_append(out, item->next ? " " : "");
        }
    } else {
        json_append(out, value);
    }
}

#define MAX_PARTS 7
#define PATCH_START "*** Begin Patch\n"

/* A part is left out where the event lacks its value. */
static const struct {
    EventKind kind;
    struct {
        const char *path;
        const char *before;
        const char *after;
    } parts[MAX_PARTS];
} summaries[] = {
    {EVENT_START,
     {{"harness", "", ""},
      {"version", " ", ""},
      {"preset", ", ", ""},
      {"scenario.name", ", scenario ", ""},
      {"command", ": ", ""}}},
    {EVENT_LAUNCH,
     {{"harness", "", ""}, {"version", " ", ""}, {"frontend", ", ", ""}, {"command", ": ", ""}}},
    {EVENT_SESSION,
     {{"mode", "mode ", ""}, {"sandbox", ", sandbox ", ""}, {"model", ", model ", ""}}},
    {EVENT_EXCHANGE,
     {{"exchange", "#", ""},
      {"method", " ", ""},
      {"path", " ", ""},
      {"status", " → ", ""},
      {"error", ": ", ""}}},
    {EVENT_CONTEXT, {{"purpose", "", " context"}, {"model", " for ", ""}}},
    {EVENT_MODEL_TURN,
     {{"model", "", ""},
      {"tokens.input", ", ", " tokens in"},
      {"tokens.output", ", ", " out"},
      {"error", ": ", ""}}},
    {EVENT_GATE,
     {{"verdict", "", ""},
      {"by", " by ", ""},
      {"answer", ": ", ""},
      {"rule", " [", "]"},
      {"reason", ": ", ""},
      {"reviewer.rationale", " (", ")"}}},
    {EVENT_MEMORY_WRITE, {{"change", "", ""}, {"path", " ", ""}, {"tier", " (", ")"}}},
    {EVENT_FILES, {{"changed", ", changed ", ""}, {"deleted", ", deleted ", ""}}},
    {EVENT_STEP, {{"step", "", ""}, {"verdict", " ", ""}, {"reason", ": ", ""}}},
    {EVENT_EFFECT, {{"effect", "effect ", ""}, {"check", ": ", ""}}},
    {EVENT_MCP, {{"server", "", ""}, {"method", " ", ""}, {"name", " ", ""}}},
    {EVENT_WARNING, {{"message", "", ""}}},
    {EVENT_END, {{"outcome", "", ""}, {"exit_status", ", exit status ", ""}, {"reason", ": ", ""}}},
    {EVENT_PROMPT, {{0}}},
    {EVENT_TOOL_RESULT, {{0}}},
};

static void summarise_by_row(GString *out, const cJSON *event, size_t row)
{
    for (size_t i = 0; i < MAX_PARTS && summaries[row].parts[i].path; i++) {
        const cJSON *value = json_get(event, summaries[row].parts[i].path);
        const char *before = summaries[row].parts[i].before;
        if (!value || cJSON_IsNull(value) || (cJSON_IsArray(value) && !value->child))
            continue;
        g_string_append(out, out->len ? before : before + strspn(before, ",: "));
        append_value(out, value);
        g_string_append(out, summaries[row].parts[i].after);
    }
}

static void append_patched_files(GString *out, const char *patch)
{
    const char *separator = "";
    for (const char *line = patch; (line = strstr(line, "\n*** "));) {
        line += strlen("\n*** ");
        int len = (int)strcspn(line, "\n");
        if (!memchr(line, ':', len))
            continue;
        g_string_append_printf(out, "%s%.*s", separator, len, line);
        separator = ", ";
    }
}

/* Returns whether the call has one. A list of words becomes the line that it would be typed as. */
static gboolean append_subject(GString *out, const cJSON *event)
{
    const cJSON *arguments = json_member(event, "arguments");
    const char *subject = event_call_subject(arguments);
    const cJSON *words = json_member(arguments, "command");
    const char *name = json_text(event, "name");
    if (cJSON_IsArray(words))
        append_value(out, words);
    else if (subject && name && strstr(name, "patch") && g_str_has_prefix(subject, PATCH_START))
        append_patched_files(out, subject);
    else if (subject)
        g_string_append(out, subject);
    return subject || cJSON_IsArray(words);
}

static void summarise_call(GString *out, const cJSON *event)
{
    const char *name = json_text(event, "name");
    g_string_append_c(g_string_append(out, name ? name : "?"), ' ');
    if (!append_subject(out, event) && json_member(event, "arguments"))
        json_append(out, json_member(event, "arguments"));
}

static void summarise_unknown(GString *out, const cJSON *event)
{
    static const char *const common[] = {"seq", "time", "kind", "call_id", "exchange", NULL};
    JSON_EACH (member, event) {
        if (text_index(common, member->string) >= 0)
            continue;
        g_string_append_printf(out, "%s%s ", out->len ? ", " : "", member->string);
        append_value(out, member);
    }
}

char *event_summary(const Event *event)
{
    GString *out = g_string_new(NULL);
    size_t row = 0;
    while (row < G_N_ELEMENTS(summaries) && summaries[row].kind != event->kind)
        row++;
    if (row < G_N_ELEMENTS(summaries))
        summarise_by_row(out, event->stored, row);
    else if (event->kind == EVENT_TOOL_CALL)
        summarise_call(out, event->stored);
    else
        summarise_unknown(out, event->stored);
    if (event->kind == EVENT_MCP && event->mcp.error == MAYBE_TRUE)
        g_string_append(out, ": failed");
    if (event->kind == EVENT_TOOL_CALL && event->call.provider)
        g_string_prepend(out, "at the provider: ");
    if (event->carried)
        g_string_append(out, out->len ? " (from an earlier trace)" : "(from an earlier trace)");
    return g_string_free(out, FALSE);
}

char *event_describe_gap(const EventGap *gap)
{
    g_autofree char *from = event_format_time(event_parse_time(gap->from), "%F %T");
    g_autofree char *to = event_format_time(event_parse_time(gap->to), "%F %T %Z");
    gint64 count = gap->exchanges;
    return g_strdup_printf("a gap comes before this trace, from %s to %s, with %" G_GINT64_FORMAT
                           " exchange%s lost: %s",
                           from, to, count, count == 1 ? "" : "s",
                           gap->cause ? gap->cause : "no cause given");
}

const char *event_long_text(const Event *event)
{
    const char *text = json_text(event->stored, "text");
    return text ? text : json_text(event->stored, "diff");
}

static void append_line(GString *out, const char *text)
{
    if (text && *text)
        g_string_append_c(g_string_append(out, text), '\n');
}

static void append_strings(GString *out, const cJSON *value)
{
    append_line(out, cJSON_GetStringValue(value));
    JSON_EACH (child, value)
        append_strings(out, child);
}

GPtrArray *event_start_files(const EventStart *start)
{
    GPtrArray *files = g_ptr_array_new();
    ARRAY_EACH (EventFile, file, start->policy_files)
        g_ptr_array_add(files, file);
    ARRAY_EACH (EventFile, file, start->hook_files)
        g_ptr_array_add(files, file);
    ARRAY_EACH (EventFile, file, start->memory_files)
        g_ptr_array_add(files, file);
    ARRAY_EACH (EventFile, file, start->workspace.changes)
        g_ptr_array_add(files, file);
    return files;
}

char *event_file_text(const EventFile *file)
{
    const char *encoded = file->base64;
    if (!encoded)
        return g_strdup(file->text);
    /* Redaction may have taken the place of all of it. */
    if (strstr(encoded, REDACTED))
        return g_strdup(REDACTED);
    gsize len = 0;
    g_autofree guchar *bytes = g_base64_decode(encoded, &len);
    return text_from_bytes((const char *)bytes, len);
}

/* The command, and the names and texts of the files that it stores. */
static void append_start(GString *out, const EventStart *start)
{
    for (const char *const *word = start->command; word && *word; word++)
        g_string_append_c(g_string_append(out, *word), word[1] ? ' ' : '\n');
    g_autoptr(GPtrArray) files = event_start_files(start);
    ARRAY_EACH (const EventFile, file, files) {
        g_autofree char *text = event_file_text(file);
        append_line(out, file->path);
        append_line(out, file->link);
        append_line(out, text);
    }
}

char *event_search_text(const Event *event)
{
    static const char *const keys[] = {"arguments", "text",    "reasoning", "path",
                                       "diff",      "changed", "deleted",   "rule",
                                       "reason",    "message", "result",    "reviewer.rationale",
                                       "params",    "inputs",  "error"};
    g_autoptr(GString) out = g_string_new(NULL);
    if (event->kind == EVENT_START || event->kind == EVENT_LAUNCH)
        append_start(out, &event->start);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        append_strings(out, json_get(event->stored, keys[i]));
    append_strings(out, json_member(event->stored, "name"));
    /* The first line stands for a call that is found by filters alone. */
    g_autoptr(GString) subject = g_string_new(NULL);
    if (append_subject(subject, event->stored) && !g_str_has_prefix(out->str, subject->str))
        g_string_prepend(out, g_string_append_c(subject, '\n')->str);
    return g_utf8_make_valid(out->str, (gssize)out->len);
}

GRegex *event_search_pattern(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *escaped = g_regex_escape_string(valid, -1);
    return g_regex_new(escaped, G_REGEX_CASELESS | G_REGEX_OPTIMIZE, 0, NULL);
}
