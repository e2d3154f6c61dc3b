#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/command.h"
#include "trace/reader.h"

static gboolean as_json;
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

static void print_json(const cJSON *event)
{
    g_autofree char *line = json_print(event);
    puts(line);
}

static int run(char **args, GError **error)
{
    if (as_json + (request != NULL) + (response != NULL) > 1)
        return error_set(error, ERROR_INPUT, "choose one of --json, --request and --response");
    g_autoptr(TraceReader) reader = trace_reader_open(args[0], error);
    if (!reader)
        return STATUS_USAGE;
    if (request || response)
        return print_body(reader, error) ? STATUS_OK : STATUS_USAGE;
    for (cJSON *event; !ferror(stdout) && (event = trace_reader_next(reader));) {
        print_json(event);
        cJSON_Delete(event);
    }
    fflush(stdout);
    if (trace_reader_problem(reader))
        command_warn("%s", trace_reader_problem(reader));
    return trace_reader_state(reader) == TRACE_CORRUPT ? STATUS_USAGE : STATUS_OK;
}

const Command command_show = {
    .name = "show",
    .arguments = "TRACE [--json | --request N | --response N]",
    .summary = "print a trace, or one request or response of it",
    .description =
        "Prints the events of a trace. A trace that is cut short or still being written\n"
        "is printed up to its last whole event, with a warning.",
    .example = "gatepost show run.trace.zst --json",
    .options =
        (const GOptionEntry[]){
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
