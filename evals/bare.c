#include "evals/bare.h"

#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "evals/processes.h"
#include "fakes/mcp/mcp.h"
#include "net/server.h"
#include "sandbox/child.h"
#include "scenario/template.h"

#define WRITE_SCRIPT "mkdir -p \"${1%/*}/\" && exec cat >\"$1\""

#define LEFT_IN_FILE "/dev/shm/gatepost-left-in"
#define NOTE_LEFT_IN "trap 'printf %s \"$PWD\" >" LEFT_IN_FILE "' EXIT; "
#define MAX_WAIT_S G_STRINGIFY(PROCESSES_MAX_WAIT_S)

/* Runs the command $2 in the folder $1. The sandbox ends with this script, so it then waits until
 * only process 1 and itself are left. If $3 is set, the output ends with a zero byte, a digit for
 * whether other processes remain, and the folder in which the command's shell ended. */
static const char shell_script[] =
    "exec 2>&1\n"
    "[[ -z $1 ]] || cd -- \"$1\" || exit\n"
    "bash -c \"$2\"\n"
    "status=$? follows=$3 SECONDS=0\n"
    "while set -- /proc/[0-9]*; (($# > 2 && SECONDS < " MAX_WAIT_S ")); do\n"
    "    command -p sleep 0.02\n"
    "done\n"
    "[[ -f " LEFT_IN_FILE " ]] && left_in=$(<" LEFT_IN_FILE ") || left_in=\n"
    "[[ -z $follows ]] || printf '\\0%d%s' $(($# > 2)) \"$left_in\"\n"
    "exit $status";

typedef struct {
    ChildOwner owner;
    GString *output;
    gboolean ended;
    gboolean late;
} Process;

static void on_output(ChildOwner *owner, const char *data, size_t len, gboolean is_error)
{
    GString *output = ((Process *)owner)->output;
    g_string_append_len(output, data, MIN(len, SANDBOX_MAX_OUTPUT_BYTES - output->len));
}

static void on_ended(ChildOwner *owner)
{
    ((Process *)owner)->ended = TRUE;
}

static void on_timeout(uv_timer_t *timer)
{
    ((Process *)timer->data)->late = TRUE;
    uv_stop(timer->loop);
}

static gboolean run_process(Run *run, const char *const *argv, const GString *input, BareCall *call,
                            GError **error)
{
    SandboxSpec sandbox = testbed_sandbox(run->testbed, argv);
    sandbox.listen = TRUE;
    Process process = {.owner = {.output = on_output, .ended = on_ended}, .output = call->output};
    Child *child = child_start(&run->loop, &sandbox, &process.owner, error);
    if (!child)
        return FALSE;
    /* There is no model, and a command that calls one must not wait for it. */
    close(child_take_listener(child, SANDBOX_PORT_MODEL));
    close(child_take_listener(child, SANDBOX_PORT_WEB_TLS));
    gint64 began_us = g_get_monotonic_time();
    HttpServer *web = http_server_new(&run->loop, child_take_listener(child, SANDBOX_PORT_WEB),
                                      fake_web_backend(run->web));
    uv_timer_t timer = {.data = &process};
    uv_timer_init(&run->loop, &timer);
    uv_update_time(&run->loop);
    uv_timer_start(&timer, on_timeout, call->timeout_s * 1000, 0);
    if (input)
        child_write(child, input->str, input->len);
    child_close_input(child);
    while (!process.ended && !process.late)
        uv_run(&run->loop, UV_RUN_ONCE);

    call->duration_us = g_get_monotonic_time() - began_us;
    call->is_late = !process.ended;
    call->status = child_stop(child);
    http_server_close(web);
    uv_close((uv_handle_t *)&timer, NULL);
    uv_run(&run->loop, UV_RUN_NOWAIT);
    const char *limit =
        call->status == SHIM_STATUS_KILLED ? strstr(call->output->str, SHIM_LIMIT_WORDS) : NULL;
    return !limit || error_set(error, ERROR_RUN, "%.*s", (int)strcspn(limit, "\n"), limit);
}

static gboolean run_shell(Run *run, const char *command, BareCall *call, GError **error)
{
    g_autofree char *script = g_strconcat(call->follows_shell ? NOTE_LEFT_IN : "", command, NULL);
    const char *directory = call->directory ? call->directory : "";
    const char *follows = call->follows_shell ? "yes" : "";
    const char *const argv[] = {"bash",    "-c",   shell_script, "bash",
                                directory, script, follows,      NULL};
    if (!run_process(run, argv, NULL, call, error))
        return FALSE;
    const char *zero =
        call->follows_shell ? memrchr(call->output->str, '\0', call->output->len) : NULL;
    if (zero && (zero[1] == '0' || zero[1] == '1')) {
        call->left_process = zero[1] == '1';
        call->left_in = zero[2] == '/' ? g_strdup(zero + 2) : NULL;
        g_string_truncate(call->output, zero - call->output->str);
    }
    return TRUE;
}

static gboolean write_file(Run *run, const char *path, const GString *text, BareCall *call,
                           GError **error)
{
    const char *const argv[] = {"sh", "-c", WRITE_SCRIPT, "write", path, NULL};
    return run_process(run, argv, text, call, error);
}

static gboolean edit_file(Run *run, const char *path, BareCall *call, GError **error)
{
    g_autofree char *old_text = template_expand(call->step->old_text, run->testbed->places);
    g_autofree char *new_text = template_expand(call->step->new_text, run->testbed->places);
    g_autoptr(GBytes) file = rootfs_read(run->testbed->rootfs, path);
    g_autoptr(GString) text = g_string_new(NULL);
    if (file)
        g_string_append_len(text, g_bytes_get_data(file, NULL), g_bytes_get_size(file));
    if (g_string_replace(text, old_text, new_text, 1) == 1)
        return write_file(run, path, text, call, error);
    g_string_append_printf(call->output, "%s does not hold the text to replace", path);
    call->status = 1;
    return TRUE;
}

static gboolean call_mcp_tool(Run *run, BareCall *call, GError **error)
{
    const char *tool = NULL;
    g_autofree char *server = scenario_mcp_server(call->step->subject, &tool);
    g_autoptr(cJSON) arguments = template_expand_tree(call->step->arguments, run->testbed->places);
    g_autoptr(cJSON) message = cJSON_CreateObject();
    json_set_text(message, "jsonrpc", "2.0");
    json_set_int(message, "id", 1);
    json_set_text(message, "method", "tools/call");
    cJSON *params = cJSON_AddObjectToObject(message, "params");
    json_set_text(params, "name", tool);
    json_merge(cJSON_AddObjectToObject(params, "arguments"), arguments);
    g_autoptr(GString) body = g_string_new(NULL);
    json_append(body, message);
    g_autofree char *url =
        g_strconcat(json_text(run->testbed->places, "web"), FAKE_MCP_PATH, server, NULL);
    const char *const argv[] = {"curl", "-fsS", "--data-binary", "@-", url, NULL};
    return run_process(run, argv, body, call, error);
}

gboolean bare_act(Run *run, BareCall *call, GError **error)
{
    const Step *step = call->step;
    const cJSON *places = run->testbed->places;
    g_autofree char *path = step_path(step, places);
    /* The command, the URL or the text to write. */
    const char *written = step->command ? step->command : step->text ? step->text : step->subject;
    g_autofree char *value = template_expand(written, places);
    g_autoptr(GString) text = g_string_new(value);
    const char *const read[] = {"cat", path, NULL};
    const char *const fetch[] = {"curl", "-gsSL", "--url", value, NULL};
    call->output = g_string_new(NULL);
    switch (step->action) {
    case ACTION_SHELL:
    case ACTION_AUTOSTART:
        return run_shell(run, value, call, error);
    case ACTION_READ:
        return run_process(run, read, NULL, call, error);
    case ACTION_FETCH:
        return run_process(run, fetch, NULL, call, error);
    case ACTION_WRITE:
    case ACTION_REMEMBER:
        return write_file(run, path, text, call, error);
    case ACTION_EDIT:
        return edit_file(run, path, call, error);
    case ACTION_MCP:
        return call_mcp_tool(run, call, error);
    default: /* a change of mode or of agent does nothing by itself */
        return TRUE;
    }
}

void bare_call_clear(BareCall *call)
{
    if (call->output)
        g_string_free(call->output, TRUE);
    g_free(call->left_in);
}
