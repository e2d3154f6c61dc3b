#include <stdio.h>
#include <unistd.h>

#include "cli/command.h"
#include "report/otlp/protobuf.h"
#include "report/otlp/spans.h"

static char *format_name;
static gboolean with_content;

static const GOptionEntry options[] = {
    {"format", 'f', 0, G_OPTION_ARG_FILENAME, &format_name,
     "otlp (JSON; the default) or otlp-protobuf", "F"},
    {"content", 0, 0, G_OPTION_ARG_NONE, &with_content,
     "include prompts, replies, arguments and results", NULL},
    {0},
};

enum {
    FORMAT_JSON,
    FORMAT_PROTOBUF
};

static const char *const format_names[] = {
    [FORMAT_JSON] = "otlp", [FORMAT_PROTOBUF] = "otlp-protobuf", NULL};

static int run(char **args, GError **error)
{
    int format =
        format_name ? command_choose("--format", format_name, format_names, error) : FORMAT_JSON;
    if (format == FORMAT_PROTOBUF && isatty(STDOUT_FILENO))
        return error_set(error, ERROR_INPUT,
                         "otlp-protobuf is binary; send it to a file or a pipe");
    g_autoptr(TraceReader) reader = format < 0 ? NULL : trace_reader_open(args[0], error);
    if (!reader)
        return STATUS_USAGE;
    g_autoptr(cJSON) request = spans_from_trace(reader, with_content);
    if (format == FORMAT_PROTOBUF) {
        g_autoptr(GString) out = g_string_new(NULL);
        protobuf_append(out, request);
        fwrite(out->str, 1, out->len, stdout);
    } else {
        command_print_json(request);
    }
    fflush(stdout);
    if (trace_reader_problem(reader))
        command_warn("%s", trace_reader_problem(reader));
    return trace_reader_state(reader) == TRACE_CORRUPT ? STATUS_USAGE : STATUS_OK;
}

const Command command_export = {
    .name = "export",
    .arguments = "TRACE [--format F] [--content]",
    .summary = "print a trace as OpenTelemetry spans",
    .description =
        "Prints the body of an OTLP request for /v1/traces, by the GenAI conventions: a\n"
        "span for the run, and one for each model turn, tool call and MCP request. A\n"
        "tool call carries the gate's verdict.",
    .example = "gatepost export run.trace.zst --format otlp",
    .options = options,
    .min_args = 1,
    .max_args = 1,
    .run = run,
};
