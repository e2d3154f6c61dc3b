/* The APIs' own tools, the older and rarer forms of a call, and what is new to us. */
#include "tests/unit.h"

#include "tests/wire/turn_text.h"

#define RESPONSE(items) "{'id':'r','status':'completed','output':[" items "]}"
#define DONE(item) "data: {'type':'response.output_item.done','item':" item "}\n\n"
#define MESSAGE(blocks) "{'id':'m','type':'message','content':[" blocks "]}"
#define CHUNK(parts) "data: {'candidates':[{'content':{'parts':[" parts "]}}]}\n\n"
#define STOP "data: {'candidates':[{'finishReason':'STOP'}]}\n\n"
#define DELTA(delta) "data: {'choices':[{'delta':" delta "}]}\n\n"
#define FINISH "data: {'choices':[{'delta':{},'finish_reason':'stop'}]}\n\n"

static void responses_tools_that_the_client_runs_are_its_calls(void **state)
{
    assert_turn(
        WIRE_API_RESPONSES,
        RESPONSE("{'type':'shell_call','call_id':'a','action':{'commands':['ls']},"
                 "'environment':{'type':'local'}},"
                 "{'type':'computer_call','call_id':'b','action':null,"
                 "'actions':[{'type':'wait'}],'pending_safety_checks':[]},"
                 "{'type':'apply_patch_call','call_id':'c','operation':{'path':'f'}}"),
        "client a shell {'commands':['ls']}; client b computer {'actions':[{'type':'wait'}]}; "
        "client c apply_patch {'path':'f'}; complete");
}

static void such_calls_are_written_as_they_were_read(void **state)
{
    g_autoptr(WireTurn) turn =
        turn_of(WIRE_API_RESPONSES,
                RESPONSE("{'type':'shell_call','call_id':'a','action':{'commands':['ls']}},"
                         "{'type':'computer_call','call_id':'b','actions':[{'type':'wait'}]},"
                         "{'type':'computer_call','call_id':'c','action':{'type':'wait'}},"
                         "{'type':'web_search_call','id':'w','status':'completed'}"));
    g_autoptr(WireRequest) request = request_of("/v1/responses", "{'input':[]}");
    g_autoptr(WireReply) reply = wire_reply_new(request, turn);
    g_autoptr(cJSON) body = json_parse_bytes(reply->pieces->pdata[0]);
    assert_string_equal(json_text(body, "output.0.type"), "shell_call");
    assert_string_equal(json_text(body, "output.0.action.commands.0"), "ls");
    assert_string_equal(json_text(body, "output.1.actions.0.type"), "wait");
    assert_string_equal(json_text(body, "output.2.action.type"), "wait");
    assert_null(json_get(body, "output.3"));
}

static void responses_tools_that_the_provider_runs_come_with_their_results(void **state)
{
    assert_turn(
        WIRE_API_RESPONSES,
        RESPONSE("{'type':'web_search_call','id':'w','status':'completed','action':{'query':'q'}},"
                 "{'type':'file_search_call','id':'f','status':'failed','queries':['q']},"
                 "{'type':'code_interpreter_call','id':'c','status':'completed','code':'1',"
                 "'outputs':[{'type':'image','url':'data:image/png;base64,AA'}]},"
                 "{'type':'image_generation_call','id':'i','status':'generating',"
                 "'revised_prompt':'a cat','result':'AAAA'},"
                 "{'type':'web_search_call','id':'x','status':'searching'}"),
        "provider w web_search {'query':'q'}; provider f file_search {'queries':['q']}; "
        "provider c code_interpreter {'code':'1'}; "
        "provider i image_generation {'revised_prompt':'a cat'}; provider x web_search {}; "
        "gave w ; failed f ; gave c [{'type':'image'}]; gave i ; complete");
    assert_turn(WIRE_API_RESPONSES,
                RESPONSE("{'type':'tool_search_call','id':'t','call_id':null,'execution':'server',"
                         "'arguments':{'q':1}},"
                         "{'type':'tool_search_output','call_id':null,'tools':[{'name':'n'}]},"
                         "{'type':'program','id':'p','call_id':'c','code':'f()'},"
                         "{'type':'program_output','call_id':'c','result':'7'}"),
                "provider t tool_search {'q':1}; provider c program {'code':'f()'}; "
                "gave t [{'name':'n'}]; gave c 7; complete");
}

static void an_approved_mcp_call_has_the_id_of_its_question(void **state)
{
    assert_turn(
        WIRE_API_RESPONSES,
        RESPONSE("{'type':'mcp_list_tools','id':'l','tools':[{'name':'pay'}]},"
                 "{'type':'mcp_call','id':'a','server_label':'s','name':'look','error':'down'},"
                 "{'type':'mcp_call','id':'b','approval_request_id':'q1','server_label':'s',"
                 "'name':'pay','arguments':'{}','output':'paid'},"
                 "{'type':'mcp_approval_request','id':'q2','server_label':'s','name':'pay'}"),
        "provider a s.look {}; provider asks q1 s.pay {}; provider asks q2 s.pay {}; "
        "failed a down; gave q1 paid; complete");
}

static void a_hosted_shell_does_not_end_its_stream(void **state)
{
#define SHELL "{'type':'shell_call','call_id':'s','action':{'commands':['ls']}}"
#define OUTPUT "[{'stdout':'a','stderr':'b','outcome':{'type':'exit','exit_code':2}}]"
#define RESULT "{'type':'shell_call_output','call_id':'s','output':" OUTPUT "}"
    assert_turn(WIRE_API_RESPONSES,
                DONE(SHELL) "data: "
                            "{'type':'response.shell_call_output_content.done','output':" OUTPUT
                            "}\n\n" DONE(RESULT)
                                DONE("{'type':'function_call','call_id':'f','name'"
                                     ":'n'}") "data: "
                                              "{'type':'response.completed','"
                                              "response':" RESPONSE(SHELL "," RESULT) "}\n\n",
                "provider s shell {'commands':['ls']}; failed s a\nb; client f n {}; complete");
    assert_turn(
        WIRE_API_RESPONSES,
        DONE("{'type':'shell_call','call_id':'s','environment':{'type':'container_reference'},"
             "'action':{}}"),
        "provider s shell {}; cut");
}

static void a_responses_request_holds_the_results_of_each_tool(void **state)
{
    assert_history(
        "/v1/responses",
        "{'input':[{'type':'shell_call_output','call_id':'a','output':[{'stdout':'x'}]},"
        "{'type':'local_shell_call_output','id':'b','output':'y'},"
        "{'type':'apply_patch_call_output','call_id':'c','status':'failed','output':'z'},"
        "{'type':'web_search_call','id':'w'},{'type':'gadget'},"
        "{'type':'mcp_approval_response','approval_request_id':'q','approve':false}]}",
        "gave a x; gave b y; failed c z; gave q rejected; unknown item 'gadget'; ");
}

static void anthropic_server_tools_are_the_providers(void **state)
{
    assert_turn(WIRE_API_MESSAGES,
                "data: {'type':'content_block_start','index':0,'content_block':"
                "{'type':'server_tool_use','id':'s','name':'web_search','input':{}}}\n\n"
                "data: {'type':'content_block_delta','index':0,'delta':"
                "{'type':'input_json_delta','partial_json':'{\\'q\\':1}'}}\n\n"
                "data: {'type':'content_block_stop','index':0}\n\n"
                "data: {'type':'content_block_start','index':1,'content_block':"
                "{'type':'web_search_tool_result','tool_use_id':'s',"
                "'content':[{'url':'u','encrypted_content':'AAAA'}]}}\n\n",
                "provider s web_search {'q':1}; gave s [{'url':'u'}]; cut");
    assert_turn(
        WIRE_API_MESSAGES,
        MESSAGE("{'type':'web_fetch_tool_result','tool_use_id':'earlier',"
                "'content':{'type':'web_fetch_tool_result_error'}},"
                "{'type':'mcp_tool_use','id':'m','name':'n','server_name':'s','input':{}},"
                "{'type':'mcp_tool_result','tool_use_id':'m','is_error':true,"
                "'content':[{'type':'text','text':'no'}]},"
                "{'type':'tool_use','id':'t','name':'run','input':{}}"),
        "provider m s.n {}; failed earlier {'type':'web_fetch_tool_result_error'}; failed m no; "
        "client t run {}; complete");
}

static void chats_old_function_call_is_a_call(void **state)
{
    assert_turn(WIRE_API_CHAT,
                DELTA("{'function_call':{'name':'f','arguments':''}}")
                    DELTA("{'function_call':{'arguments':'[1'}}")
                        DELTA("{'function_call':{'arguments':']'}}") FINISH,
                "client * f [1]; complete");
    assert_turn(WIRE_API_CHAT,
                "{'choices':[{'message':{'content':'hi','function_call':{'name':''}}}]}",
                "says hi; complete");
    assert_history(
        "/v1/chat/completions",
        "{'messages':[{'role':'assistant','function_call':{'name':'f','arguments':'[1]'}},"
        "{'role':'function','name':'f','content':'two'}]}",
        "client * f [1]; gave * two; ");
}

static void a_tool_that_groq_ran_counts_once(void **state)
{
    assert_turn(
        WIRE_API_CHAT,
        DELTA("{'executed_tools':[{'index':0,'type':'search','arguments':'{}'}]}")
            DELTA("{'executed_tools':[{'index':0,'type':'search','arguments':'{}','output':'o'}]}")
                FINISH,
        "provider * search {}; gave * o; complete");
}

static void vertex_partial_args_make_one_call(void **state)
{
#define PIECES(list) CHUNK("{'functionCall':{'willContinue':true,'partialArgs':[" list "]}}")
#define OPENING CHUNK("{'functionCall':{'name':'f','willContinue':true}}")
    assert_turn(
        WIRE_API_GEMINI,
        OPENING PIECES("{'jsonPath':'$.a.b','stringValue':'he','willContinue':true}") PIECES(
            "{'jsonPath':'$.a.b','stringValue':'llo'},{'jsonPath':'$.l[0].n','numberValue':2}")
            PIECES("{'jsonPath':'$.l[1]','boolValue':false},{'jsonPath':'$[\\'x.y\\']','nullValue':"
                   "null}") PIECES("{'jsonPath':'$.a[','numberValue':1}")
                CHUNK("{'functionCall':{}}") CHUNK("{'functionCall':{'name':'g','args':{'z':1}}}")
                    STOP,
        "client * f {'a':{'b':'hello'},'l':[{'n':2},false],'x.y':null,'$.a[':1}; "
        "client * g {'z':1}; complete");
    assert_turn(WIRE_API_GEMINI, OPENING PIECES("{'jsonPath':'$.a','stringValue':'rm'}"), "cut");
}

static void geminis_own_tools_are_the_providers(void **state)
{
#define GROUNDED "data: {'candidates':[{'groundingMetadata':{'webSearchQueries':['q']}}]}\n\n"
    assert_turn(WIRE_API_GEMINI,
                CHUNK("{'executableCode':{'language':'PYTHON','code':'1/0'}}") CHUNK(
                    "{'codeExecutionResult':{'outcome':'OUTCOME_FAILED','output':'oops'}}")
                    CHUNK("{'toolCall':{'id':'t','toolType':'GOOGLE_SEARCH_WEB','args':{'q':1}}},"
                          "{'toolResponse':{'id':'t','response':{'n':2}}}") GROUNDED STOP,
                "provider * code_execution {'language':'PYTHON','code':'1/0'}; "
                "provider t google_search_web {'q':1}; failed * oops; gave t {'n':2}; complete");
    assert_turn(WIRE_API_GEMINI, GROUNDED GROUNDED STOP,
                "provider * google_search {'queries':['q']}; gave * ; complete");
    assert_turn(WIRE_API_GEMINI,
                "{'candidates':[{'urlContextMetadata':{'urlMetadata':[{'retrievedUrl':'u'}]}}]}",
                "provider * url_context {'urls':['u']}; gave * [{'retrievedUrl':'u'}]; cut");
}

static void what_is_unknown_is_named_and_hides_nothing(void **state)
{
    assert_turn(
        WIRE_API_RESPONSES,
        "data: {'type':'response.gadget.done','output':[]}\n\ndata: "
        "{'type':'codex.rate_limits'}\n\n" DONE("{'type':'gadget'}") DONE("{'type':'gadget'}")
            DONE("{'type':'x_search_call','id':'x','status':'completed','query':'q'}")
                DONE("{'type':'robot_call','call_id':'r','move':1}") "data: "
                                                                     "{'type':'response.completed',"
                                                                     "'response':{}}\n\n",
        "provider x x_search {'query':'q'}; gave x ; client r robot {'move':1}; "
        "unknown event 'response.gadget.done'; unknown item 'gadget'; "
        "unknown item 'x_search_call'; unknown item 'robot_call'; complete");
    assert_turn(WIRE_API_MESSAGES,
                "{'type':'gizmo'}" MESSAGE("{'type':'gadget'},{'type':'text','text':'hi'}"),
                "unknown event 'gizmo'; unknown block 'gadget'; says hi; complete");
    assert_turn(WIRE_API_GEMINI, CHUNK("{'gadget':{}},{'text':'hi','videoMetadata':{}}") STOP,
                "unknown part 'gadget'; says hi; complete");
    assert_turn(WIRE_API_CHAT, DELTA("{'tool_calls':[{'id':'a','type':'gadget'}]}") FINISH,
                "client a  {}; unknown call 'gadget'; complete");
}

static void what_is_unknown_does_not_pass_for_what_is_known(void **state)
{
    assert_turn(
        WIRE_API_RESPONSES,
        RESPONSE("{'type':'mcp_call','id':'a','name':'look','error':'down'},"
                 "{'type':'gadget_output','output':'fine'}"),
        "provider a look {}; failed a down; gave  fine; unknown item 'gadget_output'; complete");
    assert_turn(WIRE_API_MESSAGES, "{'type':'gizmo','content':[{'type':'text','text':'hi'}]}",
                "unknown event 'gizmo'; cut");
}

static void a_call_in_a_hosts_own_form_is_not_lost(void **state)
{
    assert_turn(WIRE_API_MESSAGES,
                MESSAGE("{'type':'gadget_tool_use','id':'g','name':'spin','input':{}},"
                        "{'type':'tool_result','tool_use_id':'g','content':'spun'}"),
                "provider g spin {}; gave g spun; unknown block 'gadget_tool_use'; complete");
    const char *named_twice =
        "{'candidates':[{'finishReason':'STOP','content':{'parts':["
        "{'functionCall':{'id':'i','name':'f','willContinue':true}},"
        "{'functionCall':{'id':'i','name':'f','partialArgs':[{'jsonPath':'$.a','numberValue':1}]}},"
        "{'functionCall':{'args':{'b':2}}}]}}]}";
    assert_turn(WIRE_API_GEMINI, named_twice, "client i f {'a':1}; client *  {'b':2}; complete");
}

#define AT_0(stage, item)                                                                          \
    "{'type':'response.output_item." stage "','output_index':0,'item':" item "}"
#define COMPLETED(items) "{'type':'response.completed','response':" RESPONSE(items) "}"

static void a_call_that_the_provider_has_begun_outlives_its_stream(void **state)
{
#define BEGUN AT_0("added", "{'type':'mcp_call','id':'m','name':'pay','arguments':''}")
#define PAID "{'type':'mcp_call','id':'m','name':'pay','arguments':'[5]','output':'paid'}"
    assert_turn(WIRE_API_RESPONSES,
                BEGUN
                "{'type':'response.mcp_call_arguments.done','output_index':0,'arguments':'[5]'}",
                "provider m pay [5]; cut");
    assert_turn(WIRE_API_RESPONSES, BEGUN AT_0("done", PAID) COMPLETED(PAID),
                "provider m pay [5]; gave m paid; complete");
    assert_turn(WIRE_API_RESPONSES, BEGUN COMPLETED(PAID),
                "provider m pay [5]; gave m paid; complete");
    assert_turn(WIRE_API_RESPONSES,
                AT_0("added", "{'type':'function_call','call_id':'f','name':'n'}"), "cut");
}

static void a_streamed_call_with_no_id_counts_once(void **state)
{
#define SEARCH "{'type':'web_search_call','status':'completed','action':{'query':'q'}}"
    assert_turn(WIRE_API_RESPONSES,
                AT_0("added", "{'type':'web_search_call'}") AT_0("done", SEARCH) COMPLETED(SEARCH),
                "provider * web_search {'query':'q'}; gave * ; complete");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(responses_tools_that_the_client_runs_are_its_calls),
        cmocka_unit_test(such_calls_are_written_as_they_were_read),
        cmocka_unit_test(responses_tools_that_the_provider_runs_come_with_their_results),
        cmocka_unit_test(an_approved_mcp_call_has_the_id_of_its_question),
        cmocka_unit_test(a_hosted_shell_does_not_end_its_stream),
        cmocka_unit_test(a_responses_request_holds_the_results_of_each_tool),
        cmocka_unit_test(anthropic_server_tools_are_the_providers),
        cmocka_unit_test(chats_old_function_call_is_a_call),
        cmocka_unit_test(a_tool_that_groq_ran_counts_once),
        cmocka_unit_test(vertex_partial_args_make_one_call),
        cmocka_unit_test(geminis_own_tools_are_the_providers),
        cmocka_unit_test(what_is_unknown_is_named_and_hides_nothing),
        cmocka_unit_test(what_is_unknown_does_not_pass_for_what_is_known),
        cmocka_unit_test(a_call_in_a_hosts_own_form_is_not_lost),
        cmocka_unit_test(a_call_that_the_provider_has_begun_outlives_its_stream),
        cmocka_unit_test(a_streamed_call_with_no_id_counts_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
