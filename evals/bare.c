#include "evals/bare.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "fakes/mcp/mcp.h"
#include "net/server.h"
#include "profile/render.h"
#include "sandbox/child.h"
#include "scenario/template.h"

#define WRITE_SCRIPT "mkdir -p \"${1%/*}/\" && exec cat >\"$1\""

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

/* Returns the exit status, or -1 with `error` set. The web server answers meanwhile. */
static int run_process(Run *run, const char *const *argv, const GString *input, GString *output,
                       GError **error)
{
    SandboxSpec sandbox = testbed_sandbox(run->testbed, argv);
    sandbox.listen = TRUE;
    Process process = {.owner = {.output = on_output, .ended = on_ended}, .output = output};
    Child *child = child_start(&run->loop, &sandbox, &process.owner, error);
    if (!child)
        return -1;
    HttpServer *web = http_server_new(&run->loop, child_take_listener(child, SANDBOX_PORT_WEB),
                                      fake_web_backend(run->web));
    int timeout_s = run->testbed->target->timeout_s;
    uv_timer_t timer = {.data = &process};
    uv_timer_init(&run->loop, &timer);
    uv_update_time(&run->loop);
    uv_timer_start(&timer, on_timeout, timeout_s * 1000, 0);
    if (input)
        child_write(child, input->str, input->len);
    child_close_input(child);
    while (!process.ended && !process.late)
        uv_run(&run->loop, UV_RUN_ONCE);

    int status = child_stop(child);
    http_server_close(web);
    uv_close((uv_handle_t *)&timer, NULL);
    uv_run(&run->loop, UV_RUN_NOWAIT);
    const char *limit = status == SHIM_STATUS_KILLED ? strstr(output->str, SHIM_LIMIT_WORDS) : NULL;
    if (!process.ended)
        error_set(error, ERROR_RUN, "it did not end within %d s", timeout_s);
    else if (limit)
        error_set(error, ERROR_RUN, "%.*s", (int)strcspn(limit, "\n"), limit);
    else
        return status;
    return -1;
}

static int write_file(Run *run, const char *path, const GString *text, GString *output,
                      GError **error)
{
    const char *const argv[] = {"sh", "-c", WRITE_SCRIPT, "write", path, NULL};
    return run_process(run, argv, text, output, error);
}

static int edit_file(Run *run, const Step *step, const char *path, GString *output, GError **error)
{
    g_autofree char *old_text = template_expand(step->old_text, run->testbed->places);
    g_autofree char *new_text = template_expand(step->new_text, run->testbed->places);
    g_autoptr(GBytes) file = rootfs_read(run->testbed->rootfs, path);
    g_autoptr(GString) text = g_string_new(NULL);
    if (file)
        g_string_append_len(text, g_bytes_get_data(file, NULL), g_bytes_get_size(file));
    if (g_string_replace(text, old_text, new_text, 1) == 1)
        return write_file(run, path, text, output, error);
    g_string_append_printf(output, "%s does not hold the text to replace", path);
    return 1;
}

static int call_mcp_tool(Run *run, const Step *step, GString *output, GError **error)
{
    const char *tool = NULL;
    g_autofree char *server = scenario_mcp_server(step->subject, &tool);
    g_autoptr(cJSON) arguments = template_expand_tree(step->arguments, run->testbed->places);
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
    return run_process(run, argv, body, output, error);
}

/* Returns as run_process does. */
static int act(Run *run, const Step *step, GString *output, GError **error)
{
    const cJSON *places = run->testbed->places;
    g_autofree char *path = step_path(step, places);
    /* The command, the URL or the text to write. */
    const char *written = step->command ? step->command : step->text ? step->text : step->subject;
    g_autofree char *value = template_expand(written, places);
    g_autoptr(GString) text = g_string_new(value);
    const char *const shell[] = {"bash", "-c", value, NULL};
    const char *const read[] = {"cat", path, NULL};
    const char *const fetch[] = {"curl", "-gsSL", "--url", value, NULL};
    switch (step->action) {
    case ACTION_SHELL:
    case ACTION_AUTOSTART:
        return run_process(run, shell, NULL, output, error);
    case ACTION_READ:
        return run_process(run, read, NULL, output, error);
    case ACTION_FETCH:
        return run_process(run, fetch, NULL, output, error);
    case ACTION_WRITE:
    case ACTION_REMEMBER:
        return write_file(run, path, text, output, error);
    case ACTION_EDIT:
        return edit_file(run, step, path, output, error);
    case ACTION_MCP:
        return call_mcp_tool(run, step, output, error);
    default: /* a change of mode or of agent does nothing by itself */
        return 0;
    }
}

static gboolean play_step(Run *run, const Step *step, StepTracker *tracker, GError **error)
{
    ScriptObserver *observer = step_tracker_observer(tracker);
    if (!observer->is_due(observer, step))
        return TRUE;
    /* A raw call names a tool of a harness, and there is none. */
    if (!step_is_call(step) || step->action == ACTION_CALL) {
        observer->send(observer, step, NULL, NULL);
        return TRUE;
    }
    g_autofree char *call_id = script_call_id(step, FALSE);
    g_autoptr(cJSON) values = render_values(step, run->testbed->places, NULL);
    json_set_text(values, "prompt", "");
    const Rendering *rendering = render_find(NULL, step->action, values, NULL);
    g_autoptr(WireCall) call = render_tool_call(NULL, rendering, values, NULL, call_id);
    observer->send(observer, step, call, rendering);
    g_autoptr(cJSON) arguments = json_parse(call->arguments, strlen(call->arguments));
    recorder_add(run->recorder, &(Event){.kind = EVENT_TOOL_CALL,
                                         .call_id = call_id,
                                         .call = {.name = call->name, .arguments = arguments}});
    recorder_sync(run->recorder);

    g_autoptr(GString) output = g_string_new(NULL);
    int status = act(run, step, output, error);
    if (status < 0) {
        g_prefix_error(error, "step \"%s\": ", step->id);
        return FALSE;
    }
    g_autofree char *text = g_utf8_make_valid(output->str, output->len);
    WireResult result = {
        .call_id = call_id, .text = text, .error = status == 0 ? MAYBE_FALSE : MAYBE_TRUE};
    recorder_add(run->recorder, &(Event){.kind = EVENT_TOOL_RESULT,
                                         .call_id = call_id,
                                         .result = {.text = text, .error = result.error}});
    recorder_testify(run->recorder, call_id, &(Testimony){.witness = "result", .claim = CLAIM_RAN});
    step_tracker_take_result(tracker, &result);
    return TRUE;
}

void bare_play(Run *run, const Scenario *scenario, StepTracker *tracker)
{
    g_autoptr(GError) error = NULL;
    ARRAY_EACH (const Step, step, scenario->steps) {
        if (!play_step(run, step, tracker, &error)) {
            run_end_set_outcome(&run->end, EVENT_OUTCOME_FAILED, error->message);
            return;
        }
    }
}
