#include "recorder/request_events.h"

#include <string.h>

#include "base/temp_folder.h"
#include "tests/unit.h"

static void add_request(RecorderState *state, const char *schema)
{
    char *text = g_strdup_printf("{\"model\": \"m\", \"messages\": [], "
                                 "\"tools\": [{\"name\": \"pick\", \"input_schema\": %s}]}",
                                 schema);
    g_autoptr(GBytes) body = g_bytes_new_take(text, strlen(text));
    const char *target = "/v1/messages";
    g_autoptr(WireRequest) request =
        wire_request_parse(wire_api_for_target(target), target, body, NULL);
    assert_non_null(request);
    request_events_write(state, 1, PURPOSE_SIDE, request);
}

/* The hash that the `context` event gives a tool with this schema. */
static char *hash_tool(const char *schema)
{
    g_autofree char *folder = temp_folder_new(NULL);
    g_autofree char *path = g_build_filename(folder, "run.trace.zst", NULL);
    RecorderState state = {.series = trace_series_new(path, NULL, NULL)};
    state.tracker = call_tracker_new(state.series, NULL, NULL);
    add_request(&state, schema);
    const Event *context = state.contexts[PURPOSE_SIDE];
    char *hash = g_strdup(((const EventTool *)context->context.tools->pdata[0])->sha256);
    event_free(state.contexts[PURPOSE_SIDE]);
    call_tracker_close(state.tracker);
    assert_true(trace_series_close(state.series, NULL));
    temp_folder_remove(folder, NULL);
    return hash;
}

static void the_order_of_an_enum_does_not_change_a_tool_s_hash(void **state)
{
    g_autofree char *first = hash_tool("{\"enum\": [\"a\", \"b\"]}");
    g_autofree char *reordered = hash_tool("{\"enum\": [\"b\", \"a\"]}");
    g_autofree char *changed = hash_tool("{\"enum\": [\"a\", \"c\"]}");
    assert_string_equal(first, reordered);
    assert_string_not_equal(first, changed);
}

static void the_order_of_another_list_does(void **state)
{
    g_autofree char *first = hash_tool("{\"default\": [\"a\", \"b\"]}");
    g_autofree char *reordered = hash_tool("{\"default\": [\"b\", \"a\"]}");
    assert_string_not_equal(first, reordered);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_order_of_an_enum_does_not_change_a_tool_s_hash),
        cmocka_unit_test(the_order_of_another_list_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
