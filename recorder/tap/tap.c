#include "recorder/tap/tap.h"

#include <string.h>

#include "recorder/endpoint.h"
#include "recorder/record/program.h"
#include "recorder/tap/acp_log.h"
#include "recorder/tap/mcp_log.h"
#include "recorder/tap/output.h"
#include "recorder/tap/relay.h"

#define TICK_MS 1000
#define MAX_WARNINGS 20

const char *const tap_protocol_names[] = {[TAP_MCP] = "mcp", [TAP_ACP] = "acp", NULL};

typedef struct {
    RelayWatcher watcher;
    TapOutput *output;
    const char *program;
    McpLog *mcp; /* one of these two is NULL */
    AcpLog *acp;
    guint warnings;
    gboolean lost_line;
} Tap;

/* The line is not quoted: a server that logs to its output could print anything there. */
static void warn_of_line(Tap *tap, const char *who, size_t len)
{
    const char *more = ++tap->warnings == MAX_WARNINGS ? "; no more such warnings follow" : "";
    if (tap->warnings <= MAX_WARNINGS)
        sink_warn(tap_output_sink(tap->output),
                  "%s wrote a line of %zu bytes that is not JSON-RPC%s", who, len, more);
}

/* Once is enough to make the trace incomplete. */
static void warn_of_loss(Tap *tap, const char *who)
{
    if (tap->lost_line)
        return;
    tap->lost_line = TRUE;
    g_autofree char *message = g_strdup_printf(
        "a line from %s is not recorded: over %d MiB were waiting", who, RELAY_MAX_BYTES >> 20);
    TapSink *sink = tap_output_sink(tap->output);
    sink->event(sink,
                &(Event){.kind = EVENT_WARNING, .warning = {.message = message, .lost = TRUE}});
}

static void read_line(RelayWatcher *watcher, JsonRpcPeer sender, const char *text, size_t len)
{
    Tap *tap = (Tap *)watcher;
    if (text && strspn(text, " \t\r") == len)
        return;
    g_autoptr(cJSON) messages = text ? jsonrpc_parse(text, len) : NULL;
    const char *who = sender == JSONRPC_CLIENT ? "the client" : tap->program;
    if (!text)
        warn_of_loss(tap, who);
    else if (!messages)
        warn_of_line(tap, who, len);
    McpOrigin origin = {tap->program, "", NULL, sender, g_get_real_time()};
    JSON_EACH (message, messages) {
        if (tap->mcp)
            mcp_log_message(tap->mcp, &origin, message);
        else
            acp_log_message(tap->acp, sender, message);
    }
}

static Event *describe_start(const TapOptions *options, const Profile *profile)
{
    g_autofree char *folder = g_get_current_dir();
    EventStart start = {
        .command = (const char *const *)options->command,
        .harness = profile ? profile->name : NULL,
        .frontend = tap_protocol_names[options->protocol],
        .workspace.path = folder,
        .home = g_get_home_dir(),
    };
    return event_copy(&(Event){.kind = EVENT_START, .start = start});
}

static void on_tick(uv_timer_t *timer)
{
    tap_output_tick(timer->data);
}

static int relay(Tap *tap, char **command, GError **error)
{
    uv_loop_t loop;
    uv_loop_init(&loop);
    uv_timer_t timer = {.data = tap->output};
    uv_timer_init(&loop, &timer);
    uv_timer_start(&timer, on_tick, TICK_MS, TICK_MS);
    int status = relay_run(&loop, command, &tap->watcher, error);
    uv_close((uv_handle_t *)&timer, NULL);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    return status;
}

int tap_run(const TapOptions *options, GError **error)
{
    g_autofree char *program = g_path_get_basename(options->command[0]);
    g_autoptr(Profile) profile =
        options->protocol == TAP_ACP ? program_find_profile(options->command) : NULL;
    g_autoptr(Event) start = describe_start(options, profile);
    const char *url = g_getenv(ENDPOINT_VARIABLE);
    TapOutputOptions output = {
        .endpoint_url = url && *url && !options->path ? url : NULL,
        .path = options->path,
        .label = tap_protocol_names[options->protocol],
        .start = &start,
        .profile = profile,
        .tell = options->tell,
    };
    Tap tap = {.watcher = {read_line}, .output = tap_output_new(&output), .program = program};
    if (options->protocol == TAP_MCP)
        tap.mcp = mcp_log_new("stdio", tap_output_sink(tap.output));
    else
        tap.acp = acp_log_new(tap_output_sink(tap.output), &start, !output.endpoint_url);
    int status = relay(&tap, options->command, error);
    g_clear_pointer(&tap.mcp, mcp_log_finish);
    g_clear_pointer(&tap.acp, acp_log_finish);
    tap_output_close(tap.output, status);
    return status;
}
