#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/text.h"
#include "cli/command.h"
#include "trace/calls.h"
#include "trace/event_text.h"
#include "trace/format.h"
#include "trace/reader.h"

#define CLIPPED_LINES 12
#define CLIPPED_COLUMNS 400
#define INDENT "       | "

static gboolean as_json;
static gboolean full;
static gboolean with_bodies;
static char *request;
static char *response;

static gboolean print_body(TraceReader *reader, GError **error)
{
    const char *word = request ? request : response;
    gint64 exchange = 0;
    if (!g_ascii_string_to_signed(word, 10, 1, G_MAXINT64, &exchange, NULL))
        return error_set(error, ERROR_INPUT, "--%s needs an exchange's number, from 1, not \"%s\"",
                         request ? "request" : "response", word);
    g_autoptr(GBytes) body =
        trace_reader_body(reader, exchange, request ? TRACE_REQUEST : TRACE_RESPONSE, error);
    if (!body)
        return FALSE;
    gsize len = 0;
    const char *data = g_bytes_get_data(body, &len);
    if (len && isatty(STDOUT_FILENO)) {
        g_autofree char *safe = text_safe(data, (gssize)len);
        puts(safe);
    } else if (len) {
        fwrite(data, 1, len, stdout);
    }
    return TRUE;
}

/* The margin keeps recorded text from passing for an event. */
static void print_text(const char *text, gboolean clipped)
{
    for (int count = 0; *text; count++) {
        size_t len = strcspn(text, "\n");
        g_autofree char *safe = text_safe(text, (gssize)len);
        g_autofree char *line = clipped ? text_line(safe, CLIPPED_COLUMNS) : NULL;
        text += len + (text[len] != '\0');
        if (clipped && count == CLIPPED_LINES && *text) {
            printf(INDENT "… %zu more bytes (--full prints them)\n", strlen(text) + len + 1);
            return;
        }
        printf(INDENT "%s\n", line ? line : safe);
    }
}

static void print_bytes(const char *name, const char *data, size_t len)
{
    g_autofree char *safe = text_safe(data, (gssize)len);
    g_autofree char *text = g_strconcat(name, strchr(safe, '\n') ? ":\n" : ": ", safe, NULL);
    print_text(text, FALSE);
}

/* Each text, number and flag within `value`, after its path. */
static void print_values(const char *path, const cJSON *value)
{
    const char *text = cJSON_GetStringValue(value);
    if (text && g_str_has_prefix(path, "workspace.") && g_str_has_suffix(path, ".base64")) {
        gsize len = 0;
        g_autofree guchar *bytes = g_base64_decode(text, &len);
        print_bytes(path, (const char *)bytes, len);
    } else if (!value->child && !cJSON_IsNull(value)) {
        g_autofree char *printed = text ? g_strdup(text) : json_print(value);
        print_bytes(path, printed, strlen(printed));
    }
    int position = 0;
    JSON_EACH (child, value) {
        g_autofree char *inner = child->string ? g_strconcat(path, ".", child->string, NULL)
                                               : g_strdup_printf("%s.%d", path, position++);
        print_values(inner, child);
    }
}

/* All that the event stores, whatever its kind, but for its long text and for `summary`, which its
 * own line has said. */
static void print_members(const Event *event, const char *summary)
{
    static const char *const printed[] = {"seq", "time", "kind", "arguments", NULL};
    const char *reasoning = json_text(event->stored, "reasoning");
    const cJSON *arguments = json_member(event->stored, "arguments");
    JSON_EACH (member, event->stored) {
        const char *text = cJSON_GetStringValue(member);
        gboolean is_long = text && (text == event_long_text(event) || text == reasoning);
        if (!is_long && g_strcmp0(text, summary) != 0 && text_index(printed, member->string) < 0)
            print_values(member->string, member);
    }
    if (reasoning)
        print_text(reasoning, FALSE);
    if (arguments) {
        g_autofree char *pretty = json_print_pretty(arguments);
        print_text(pretty, FALSE);
    }
}

/* Nobody expects a copy of their files in a trace, so even the short form names them. */
static void print_copied_files(const EventStart *start)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    g_autoptr(GPtrArray) files = event_start_files(start);
    ARRAY_EACH (const EventFile, file, files) {
        if (file->path && (file->text || file->base64))
            g_string_append_printf(lines, "holds a copy of %s\n", file->path);
    }
    print_text(lines->str, TRUE);
}

static const char *label_of(const Event *event)
{
    if (event->kind == EVENT_MODEL_TURN && event->turn.purpose != PURPOSE_MAIN &&
        event->turn.purpose_word)
        return event->turn.purpose_word;
    if (event->kind == EVENT_TOOL_RESULT && event->result.error == MAYBE_TRUE)
        return "tool_error";
    return event->kind_word;
}

/* A result or a receipt may come long after its call, so it says which that was. Each call keeps
 * those words. */
static const char *refer_to_call(TraceCalls *calls, const Event *event, const char *summary)
{
    TraceCall *call = trace_calls_add(calls, event);
    if (trace_call_is_made_by(call, event)) {
        g_autofree char *brief = text_line(summary, 32);
        call->data = g_strdup_printf("(of %" G_GINT64_FORMAT ": %s)", event->seq, brief);
    }
    return call && call->data && event->kind != EVENT_TOOL_CALL ? call->data : "";
}

static void print_words(TraceCalls *calls, const Event *event)
{
    g_autofree char *time = event_format_time(event_time(event), "%T");
    g_autofree char *label = text_line(label_of(event), 40);
    g_autofree char *summary = event_summary(event);
    g_autofree char *words = text_line(summary, full ? G_MAXINT : CLIPPED_COLUMNS);
    g_autofree char *line =
        g_strdup_printf("%6" G_GINT64_FORMAT " %s %-12s %s%s%s", event->seq, time, label, words,
                        *words ? " " : "", refer_to_call(calls, event, summary));
    puts(g_strchomp(line));
    if (full)
        print_members(event, words);
    else if (event->kind == EVENT_START || event->kind == EVENT_LAUNCH)
        print_copied_files(&event->start);
    if (event_long_text(event))
        print_text(event_long_text(event), !full);
}

static const char *const body_names[] = {
    [TRACE_REQUEST] = "request_body", [TRACE_RESPONSE] = "response_body"};

static void add_body(cJSON *event, const char *name, Slice body)
{
    gboolean is_text = g_utf8_validate_len(body.data, body.len, NULL);
    g_autofree char *key = g_strconcat(name, is_text ? "" : "_base64", NULL);
    g_autofree char *text = is_text ? g_strndup(body.data, body.len)
                                    : g_base64_encode((const guchar *)body.data, body.len);
    json_set_text(event, key, text);
}

static gboolean print_event(TraceReader *reader, TraceCalls *calls, const Event *event,
                            GError **error)
{
    if (!as_json)
        print_words(calls, event);
    gboolean has_bodies = with_bodies && event->kind == EVENT_EXCHANGE;
    g_autoptr(cJSON) extended = has_bodies && as_json ? event_to_json(event) : NULL;
    for (TraceSide side = TRACE_REQUEST; has_bodies && side <= TRACE_RESPONSE; side++) {
        g_autoptr(GBytes) bytes = trace_reader_body(reader, event->exchange, side, error);
        if (!bytes)
            return FALSE;
        Slice body = slice_of_bytes(bytes);
        if (as_json)
            add_body(extended, body_names[side], body);
        else
            print_bytes(body_names[side], body.data, body.len);
    }
    if (as_json)
        command_print_json(extended ? extended : event->stored);
    return TRUE;
}

static int run(char **args, GError **error)
{
    if (as_json + (request != NULL) + (response != NULL) > 1)
        return error_set(error, ERROR_INPUT, "choose one of --json, --request and --response");
    if (with_bodies && (request || response))
        return error_set(error, ERROR_INPUT, "choose one of --all, --request and --response");
    full |= with_bodies;
    g_autoptr(TraceReader) reader = trace_reader_open(args[0], error);
    if (!reader)
        return STATUS_USAGE;
    if (request || response)
        return print_body(reader, error) ? STATUS_OK : STATUS_USAGE;
    g_autoptr(TraceCalls) calls = trace_calls_new(0, g_free);
    for (Event *event; !ferror(stdout) && (event = trace_reader_read(reader));) {
        gboolean printed = print_event(reader, calls, event, error);
        event_free(event);
        if (!printed)
            return STATUS_USAGE;
    }
    fflush(stdout);
    if (trace_reader_problem(reader))
        command_warn("%s", trace_reader_problem(reader));
    return trace_reader_state(reader) == TRACE_CORRUPT ? STATUS_USAGE : STATUS_OK;
}

const Command command_show = {
    .name = "show",
    .arguments = "TRACE [--full | --all] [--json] | TRACE --request N | --response N",
    .summary = "print a trace, or one request or response of it",
    .description =
        "Prints the events of a trace. A trace that is cut short or still being written\n"
        "is printed up to its last whole event, with a warning.",
    .example = "gatepost show run.trace.zst --json",
    .options =
        (const GOptionEntry[]){
            {"full", 0, 0, G_OPTION_ARG_NONE, &full, "print every part of each event, whole", NULL},
            {"all", 0, 0, G_OPTION_ARG_NONE, &with_bodies,
             "print all that it holds: --full, and the bodies", NULL},
            {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "print one JSON event a line", NULL},
            {"request", 0, 0, G_OPTION_ARG_FILENAME, &request,
             "print the request body of exchange N", "N"},
            {"response", 0, 0, G_OPTION_ARG_FILENAME, &response,
             "print the response body of exchange N", "N"},
            {0},
        },
    .min_args = 1,
    .max_args = 1,
    .run = run,
};
