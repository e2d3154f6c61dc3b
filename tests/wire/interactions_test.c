#include "tests/unit.h"

#include "tests/wire/turn_text.h"

#define TARGET "/v1beta/interactions"
#define EVENT(type, members) "data: {'event_type':'" type "'," members "}\n\n"
#define START(index, step) EVENT("step.start", "'index':" #index ",'step':{" step "}")
#define DELTA(index, delta) EVENT("step.delta", "'index':" #index ",'delta':{" delta "}")
#define STOP(index) EVENT("step.stop", "'index':" #index)

static void a_request_has_its_input_in_any_form(void **state)
{
    assert_history(TARGET, "{'input':'hi'}", "user hi; ");
    assert_history(TARGET, "{'input':{'type':'text','text':'hi'}}", "user hi; ");
    assert_history(TARGET, "{'input':[{'type':'image'},{'type':'text','text':'hi'}]}", "user hi; ");
    assert_history(
        TARGET,
        "{'input':[{'type':'user_input','content':[{'type':'text','text':'hi'}]},"
        "{'type':'thought','summary':[{'type':'text','text':'hm'}]},"
        "{'type':'google_search_call','id':'s'},{'type':'google_search_result','call_id':'s'},"
        "{'type':'model_output','content':[{'type':'text','text':'so'}]},"
        "{'type':'function_call','id':'a','name':'f','arguments':{'x':1}},"
        "{'type':'function_result','call_id':'a','is_error':true,"
        "'result':[{'type':'text','text':'no'}]}]}",
        "user hi; other so; client a f {'x':1}; failed a no; ");
}

static void a_request_has_its_settings(void **state)
{
    g_autoptr(WireRequest) request = request_of(
        TARGET,
        "{'agent':'research','input':'hi','system_instruction':'Be brief.','background':true,"
        "'previous_interaction_id':'i0','tools':[{'type':'function','name':'f'},"
        "{'type':'google_search'}]}");
    assert_string_equal(request->model, "research");
    assert_string_equal(request->system, "Be brief.");
    assert_string_equal(request->previous_id, "i0");
    assert_true(request->background);
    assert_string_equal(((WireTool *)request->tools->pdata[0])->name, "f");
    assert_string_equal(((WireTool *)request->tools->pdata[1])->name, "google_search");
}

static void a_stream_fills_its_steps(void **state)
{
    assert_turn(
        WIRE_API_INTERACTIONS,
        EVENT("interaction.created", "'interaction':{'id':'i','status':'in_progress'}")
            START(0, "'type':'code_execution_call','id':'c'")
                DELTA(0, "'type':'code_execution_call','arguments':{'code':'1/0'}") STOP(0)
                    START(1, "'type':'code_execution_result','call_id':'c'") DELTA(
                        1, "'type':'code_execution_result','result':'oops','is_error':true") STOP(1)
                        START(2, "'type':'model_output'") DELTA(2, "'type':'text','text':'hi'")
                            STOP(2) START(3, "'type':'gadget'") EVENT("gizmo", "'index':3") START(
                                4, "'type':'function_call','id':'a','name':'f','arguments':{}")
                                DELTA(4, "'type':'arguments_delta','arguments':'[1'") DELTA(
                                    4, "'type':'arguments_delta','arguments':']'") STOP(4)
                                    START(5, "'type':'function_call','id':'b','name':'unfinished'"),
        "provider c code_execution {'code':'1/0'}; failed c oops; client a f [1]; "
        "unknown step 'gadget'; unknown event 'gizmo'; says hi; cut");
}

static void a_stored_interaction_counts_from_the_last_input(void **state)
{
    assert_turn(
        WIRE_API_INTERACTIONS,
        "{'id':'i','status':'completed','steps':[{'type':'function_call','id':'a','name':'f'},"
        "{'type':'function_result','call_id':'a','result':'r'},"
        "{'type':'mcp_server_tool_call','id':'m','name':'n','server_name':'s'},"
        "{'type':'mcp_server_tool_result','call_id':'m','result':{'k':1}},"
        "{'type':'model_output','content':[{'type':'text','text':'hi'}]}]}",
        "provider m s.n {}; gave m {'k':1}; says hi; complete");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_request_has_its_input_in_any_form),
        cmocka_unit_test(a_request_has_its_settings),
        cmocka_unit_test(a_stream_fills_its_steps),
        cmocka_unit_test(a_stored_interaction_counts_from_the_last_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
