#include <stdio.h>

#include "base/text.h"
#include "cli/command.h"
#include "report/page.h"
#include "trace/reader.h"

static gboolean as_json;

typedef struct {
    guint events;
    guint exchanges;
    TraceState state;
    gboolean unreadable;
    char *problem;
} Verification;

static gboolean check_bodies(TraceReader *reader, gint64 exchange, GError **error)
{
    return trace_reader_check_body(reader, exchange, TRACE_REQUEST, error) &&
           trace_reader_check_body(reader, exchange, TRACE_RESPONSE, error);
}

static Verification read_all(TraceReader *reader)
{
    Verification result = {0};
    g_autoptr(GError) damage = NULL;
    for (Event *event; !damage && (event = trace_reader_read(reader)); event_free(event)) {
        result.events++;
        if (event->kind == EVENT_EXCHANGE)
            result.exchanges += check_bodies(reader, event->exchange, &damage);
    }
    result.state = damage ? TRACE_CORRUPT : trace_reader_state(reader);
    result.problem = g_strdup(damage ? damage->message : trace_reader_problem(reader));
    return result;
}

static void print_json(const char *path, const Verification *result)
{
    g_autoptr(cJSON) report = cJSON_CreateObject();
    json_set_int(report, "format", 1);
    json_set_text(report, "trace", path);
    json_set_text(report, "state",
                  result->unreadable ? "unreadable" : trace_state_names[result->state]);
    json_set_int(report, "events", result->events);
    json_set_int(report, "exchanges", result->exchanges);
    json_set_text(report, "problem", result->problem);
    command_print_json(report);
}

static void print_text(const char *path, const Verification *result)
{
    g_autofree char *words =
        result->problem ? g_strdup(result->problem)
                        : g_strdup_printf("%s is whole: %u event%s, %u exchange%s", path,
                                          result->events, page_plural(result->events),
                                          result->exchanges, page_plural(result->exchanges));
    g_autofree char *line = text_line(words, G_MAXINT);
    puts(line);
}

static int verify(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(TraceReader) reader = trace_reader_open(path, &error);
    if (!reader) {
        if (as_json)
            print_json(path, &(Verification){.unreadable = TRUE, .problem = error->message});
        else
            command_warn("%s", error->message);
        return STATUS_USAGE;
    }
    Verification result = read_all(reader);
    (as_json ? print_json : print_text)(path, &result);
    g_free(result.problem);
    if (result.state == TRACE_OPEN)
        return STATUS_INCONCLUSIVE;
    return result.state == TRACE_WHOLE ? STATUS_OK : STATUS_DIFFERS;
}

static int run(char **args, GError **error)
{
    gboolean seen[STATUS_INCONCLUSIVE + 1] = {FALSE};
    for (; *args; args++)
        seen[verify(*args)] = TRUE;
    if (seen[STATUS_USAGE] || seen[STATUS_DIFFERS])
        return seen[STATUS_USAGE] ? STATUS_USAGE : STATUS_DIFFERS;
    return seen[STATUS_INCONCLUSIVE] ? STATUS_INCONCLUSIVE : STATUS_OK;
}

const Command command_verify = {
    .name = "verify",
    .arguments = "TRACE... [--json]",
    .summary = "check that traces are whole",
    .description =
        "Checks every event's checksum, and that every body can be rebuilt. Exits with 0\n"
        "if all are whole, 1 if one is incomplete, cut short or corrupt, 2 if one is\n"
        "missing, no trace or too new, and 3 if one is still being written.",
    .example = "gatepost verify run.trace.zst",
    .options =
        (const GOptionEntry[]){
            {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "print one JSON object for each", NULL},
            {0},
        },
    .min_args = 1,
    .max_args = COMMAND_ANY_NUMBER,
    .run = run,
};
