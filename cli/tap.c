#include "recorder/tap/tap.h"
#include "base/text.h"
#include "cli/command.h"

static char *output;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "write a trace of its own here", "TRACE"},
    {0},
};

static int run(char **args, GError **error)
{
    int protocol = text_index(tap_protocol_names, args[0]);
    if (protocol < 0) {
        g_autofree char *hint = text_suggest(args[0], tap_protocol_names);
        error_set(error, ERROR_INPUT, "unknown protocol \"%s\" (%s)", args[0], hint);
        return STATUS_USAGE;
    }
    return tap_run(&(TapOptions){protocol, args + 1, output, command_tell}, error);
}

const Command command_tap = {
    .name = "tap",
    .arguments = "mcp|acp [-o TRACE] -- COMMAND...",
    .summary = "record an MCP server or an ACP agent on its standard streams",
    .description =
        "Runs COMMAND and passes its input, output, signals and exit status through, while\n"
        "it records the protocol. Put it in front of the command in the client's config.\n"
        "Under gatepost record, the events join that recording.",
    .example = "gatepost tap mcp -- npx -y @modelcontextprotocol/server-memory",
    .options = options,
    .min_args = 2,
    .max_args = COMMAND_ANY_NUMBER,
    .run = run,
};
