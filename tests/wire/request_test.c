#include "tests/unit.h"

#include "base/array.h"
#include "tests/wire/quoted.h"
#include "wire/tool_hash.h"

#define GEMINI "/v1beta/models/g:generateContent"
#define LOOK "{'functionCall':{'name':'look','args':{'a':1,'b':'x'}}}"
#define LOOK_REPLY                                                                                 \
    "{'candidates':[{'content':{'parts':[" LOOK "," LOOK "]},'finishReason':'STOP'}]}"

static const WireMessage *message_at(const WireRequest *request, guint index)
{
    assert_true(index < request->messages->len);
    return request->messages->pdata[index];
}

static const WireResult *result_at(const WireRequest *request, guint message, guint index)
{
    assert_true(index < message_at(request, message)->results->len);
    return message_at(request, message)->results->pdata[index];
}

static void only_paths_that_ask_for_a_turn_have_an_api(void **state)
{
    assert_int_equal(wire_api_for_target("/gateway/v1/messages?beta=true"), WIRE_API_MESSAGES);
    assert_int_equal(wire_api_for_target("/v1/messages/count_tokens?beta=true"), WIRE_API_NONE);
    assert_int_equal(wire_api_for_target("/v1/models?next=/responses"), WIRE_API_NONE);
    assert_int_equal(wire_api_for_target("/v1beta/models/g:countTokens"), WIRE_API_NONE);
    assert_int_equal(wire_api_for_target(""), WIRE_API_NONE);
    assert_int_equal(wire_api_for_target("/messages/?session_id=1"), WIRE_API_NONE);
    assert_int_equal(wire_api_for_target("/mcp/messages?a=b&sessionId=1"), WIRE_API_NONE);
    assert_int_equal(wire_api_for_target("/v1/threads/t/messages"), WIRE_API_NONE);
    assert_int_equal(wire_api_for_target("/v1/messages?session_id=1"), WIRE_API_MESSAGES);
}

static void a_body_that_is_no_request_says_why(void **state)
{
    static const char *const cases[][2] = {{"{'a'", "not a JSON object"},
                                           {"{}", "no \"messages\""}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(GBytes) body = quoted(cases[i][0]);
        assert_null(wire_request_parse(WIRE_API_CHAT, "/chat/completions", body, &error));
        assert_contains(error->message, cases[i][1]);
    }
}

static void results_are_kept_apart_from_text(void **state)
{
    g_autoptr(WireRequest) request = request_of(
        "/v1/messages",
        "{'system':[{'text':'one'},{'text':'two'}],'messages':[{'role':'user','content':["
        "{'type':'tool_result','tool_use_id':'c','is_error':true,'content':[{'text':'no'}]},"
        "{'type':'text','text':'go on'}]},{'role':'system','content':'note'}]}");
    assert_string_equal(request->system, "one\ntwo");
    assert_string_equal(result_at(request, 0, 0)->text, "no");
    assert_int_equal(result_at(request, 0, 0)->error, MAYBE_TRUE);
    assert_int_equal(message_at(request, 0)->texts->len, 1);
    assert_int_equal(message_at(request, 1)->role, WIRE_ROLE_SYSTEM);
}

static void tools_are_found_in_input_items_and_namespaces(void **state)
{
    g_autoptr(WireRequest) request = request_of(
        "/v1/responses",
        "{'type':'response.create','generate':false,'previous_response_id':'r','input':["
        "{'type':'additional_tools','role':'developer','tools':[{'type':'namespace','name':'n',"
        "'tools':[{'type':'custom','name':'exec'}]}]},"
        "{'type':'custom_tool_call_output','call_id':'c','output':[{'text':'a'},{'text':'b'}]}]}");
    const WireTool *tool = request->tools->pdata[0];
    assert_string_equal(tool->name, "exec");
    assert_string_equal(tool->group, "n");
    assert_true(tool->freeform && request->warm_up && request->stream);
    assert_string_equal(request->previous_id, "r");
    assert_string_equal(result_at(request, 1, 0)->text, "a\nb");
}

static void calls_without_ids_pair_with_their_results(void **state)
{
    g_autoptr(WireTurn) turn = turn_of(WIRE_API_GEMINI, LOOK_REPLY);
    g_autoptr(WireRequest) next = request_of(
        GEMINI,
        "{'contents':[{'role':'model','parts':[" LOOK ",{'function_call':{'name':'look',"
        "'args':{'b':'x','a':1.0}}}]},{'parts':["
        "{'functionResponse':{'name':'look','response':{'output':'seen'}}},"
        "{'functionResponse':{'id':'look_17','name':'look','response':{'error':'no'}}}]}]}");
    assert_string_not_equal(call_at(turn, 0)->id, call_at(turn, 1)->id);
    assert_string_equal(result_at(next, 1, 0)->call_id, call_at(turn, 0)->id);
    assert_string_equal(result_at(next, 1, 0)->text, "seen");
    assert_string_equal(result_at(next, 1, 1)->call_id, call_at(turn, 1)->id);
    assert_int_equal(result_at(next, 1, 1)->error, MAYBE_TRUE);

    g_autoptr(WireTurn) repeat = turn_of(WIRE_API_GEMINI, LOOK_REPLY);
    wire_turn_follow(repeat, wire_count_calls(next));
    assert_string_not_equal(call_at(repeat, 0)->id, call_at(turn, 0)->id);
}

static void an_id_that_the_client_made_up_leads_back_to_the_reply(void **state)
{
    g_autoptr(WireTurn) turn = turn_of(WIRE_API_GEMINI, LOOK_REPLY);
    g_autoptr(WireRequest) next = request_of(
        GEMINI, "{'contents':[{'role':'model','parts':[{'functionCall':{'id':'mine','name':'look',"
                "'args':{'a':1,'b':'x'}}}]},{'parts':[{'functionResponse':{'id':'mine'}}]}]}");
    assert_string_equal(result_at(next, 1, 0)->call_id, "mine");
    assert_string_equal(result_at(next, 1, 0)->made_id, call_at(turn, 0)->id);
}

static void a_reader_gives_what_a_fresh_parse_gives(void **state)
{
    static const char *const bodies[] = {
        "{'n':1,'messages':[{'content':'a\\\\'},{'content':'b}'}],'tools':[{'name':'t'}]}",
        ("{'n':12,'messages':[{'content':'a\\\\'},{'content':'c'},{'content':'d'}],'tools':[{'name'"
         ":"
         "'t'}]}"),
        ("{'n':12,'messages':[{'content':'a\\\\'},{'content':'c'},{'content':'d'}],'tools':[{'name'"
         ":"
         "'t'}]}"),
        "{'n':12,'messages':[{'content':'a\\\\'},{'content':'c'} {'content':'d'}]}",
        " { 'tools' : [ ] , 'messages' : [ {'content':'c'} , 1 , null ] } ",
        "{'tools':{},'messages':[{'content':'c'},12]}",
        "{'tools':{},'messages':[{'content':'c'},12,]}",
        "{'messages':[]} x",
        "\xef\xbb\xbf{'messages':[]}",
        "{'messages':[],\xef\xbb\xbf'tools':[]}",
        "{'messages':[",
        "",
        "{'messages':[]}",
    };
    g_autoptr(WireReader) reader = wire_reader_new();
    for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++) {
        g_autoptr(GBytes) body = quoted(bodies[i]);
        g_autoptr(WireRequest) fresh = wire_request_parse(WIRE_API_MESSAGES, "", body, NULL);
        const WireRequest *read = wire_reader_parse(reader, WIRE_API_MESSAGES, "", body, NULL);
        g_autofree char *expected = json_print(fresh ? fresh->json : NULL);
        g_autofree char *found = json_print(read ? read->json : NULL);
        assert_string_equal(found, expected);
        if (fresh && read)
            assert_int_equal(read->messages->len, fresh->messages->len);
    }
}

static char *long_text(GRand *random)
{
    GString *text = g_string_new(NULL);
    for (int words = g_rand_int_range(random, 1, 150); words; words--)
        g_string_append_printf(text, "%x ", g_rand_int(random));
    return g_string_free(text, FALSE);
}

/* Adds a message, or else drops, repeats or replaces one, or changes a tool. */
static void edit_conversation(cJSON *body, GRand *random)
{
    g_autofree char *text = long_text(random);
    cJSON *messages = json_member(body, "messages");
    int at = g_rand_int_range(random, 0, cJSON_GetArraySize(messages) + 1);
    cJSON *message = cJSON_GetArrayItem(messages, at);
    int edit = message ? g_rand_int_range(random, 0, 10) : -1;
    if (edit == 0)
        cJSON_DeleteItemFromArray(messages, at);
    else if (edit == 1)
        cJSON_AddItemToArray(messages, json_copy(message));
    else if (edit == 2)
        json_set_text(message, "content", text);
    else if (edit == 3)
        json_set_text(json_get(body, "tools.1"), "description", text);
    else
        json_set_text(json_push_object(messages), "content", text);
    json_set_int(body, "nonce", g_rand_int_range(random, 0, 200));
}

static void assert_same_request(const WireRequest *read, const WireRequest *fresh)
{
    assert_true(cJSON_Compare(read->json, fresh->json, TRUE));
    assert_int_equal(read->messages->len, fresh->messages->len);
    ARRAY_EACH (const WireMessage, each, fresh->messages)
        assert_string_equal(message_at(read, each_at)->texts->pdata[0], each->texts->pdata[0]);
    ARRAY_EACH (const WireTool, tool, fresh->tools) {
        g_autofree char *expected = tool_hash(tool);
        g_autofree char *found = tool_hash(read->tools->pdata[tool_at]);
        assert_string_equal(found, expected);
    }
}

static void a_reader_follows_conversations_that_take_turns(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GBytes) start =
        quoted("{'nonce':0,'messages':[],'tools':[{'name':'a'},{'name':'b'}]}");
    g_autoptr(cJSON) bodies = cJSON_CreateArray();
    for (int i = 0; i < 3; i++)
        cJSON_AddItemToArray(bodies, json_parse_bytes(start));
    g_autoptr(WireReader) reader = wire_reader_new();
    g_autoptr(cJSON) last = NULL;
    guint repeated = 0;
    for (int turn = 0; turn < 300; turn++) {
        cJSON *json = cJSON_GetArrayItem(bodies, g_rand_int_range(random, 0, 3));
        edit_conversation(json, random);
        char *text = json_print(json);
        g_autoptr(GBytes) body = g_bytes_new_take(text, strlen(text));
        g_autoptr(WireRequest) fresh = wire_request_parse(WIRE_API_MESSAGES, "", body, NULL);
        const WireRequest *read = wire_reader_parse(reader, WIRE_API_MESSAGES, "", body, NULL);
        assert_same_request(read, fresh);
        for (guint i = 0; i < read->repeated; i++, repeated++)
            assert_true(cJSON_Compare(cJSON_GetArrayItem(json_member(last, "messages"), (int)i),
                                      cJSON_GetArrayItem(json_member(json, "messages"), (int)i),
                                      TRUE));
        cJSON_Delete(last);
        last = json_copy(json);
    }
    assert_true(repeated > 1000);
}

static void a_list_that_is_both_continued_and_copied_is_whole_in_both_places(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) list = g_string_new("{'content':'first'}");
    while (list->len < 20000) {
        g_autofree char *text = long_text(random);
        g_string_append_printf(list, ",{'content':'%s'}", text);
    }
    g_autofree char *first = g_strdup_printf("{'messages':[%s]}", list->str);
    g_autofree char *second = g_strdup_printf(
        "{'messages':[%s,{'content':'new'}],'copy':[%s],'n':1}", list->str, list->str);
    g_autoptr(WireReader) reader = wire_reader_new();
    g_autoptr(GBytes) earlier = quoted(first);
    g_autoptr(GBytes) body = quoted(second);
    g_autoptr(WireRequest) fresh = wire_request_parse(WIRE_API_MESSAGES, "", body, NULL);
    assert_non_null(wire_reader_parse(reader, WIRE_API_MESSAGES, "", earlier, NULL));
    assert_same_request(wire_reader_parse(reader, WIRE_API_MESSAGES, "", body, NULL), fresh);
}

static void a_wrapped_request_is_read_only_where_it_is_new(void **state)
{
    g_autofree char *text = g_strnfill(1000, 'x');
    g_autoptr(WireReader) reader = wire_reader_new();
    for (guint turn = 0; turn < 2; turn++) {
        g_autofree char *json =
            g_strdup_printf("{'request':{'contents':[{'parts':[{'text':'%s'}]}%s]},'model':'m'}",
                            text, turn ? ",{'role':'model','parts':[" LOOK "]}" : "");
        g_autoptr(GBytes) body = quoted(json);
        const WireRequest *request = wire_reader_parse(reader, WIRE_API_GEMINI, GEMINI, body, NULL);
        assert_int_equal(request->repeated, turn);
        assert_int_equal(wire_count_calls(request), turn);
        assert_string_equal(message_at(request, 0)->texts->pdata[0], text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reader_gives_what_a_fresh_parse_gives),
        cmocka_unit_test(a_reader_follows_conversations_that_take_turns),
        cmocka_unit_test(a_wrapped_request_is_read_only_where_it_is_new),
        cmocka_unit_test(only_paths_that_ask_for_a_turn_have_an_api),
        cmocka_unit_test(a_body_that_is_no_request_says_why),
        cmocka_unit_test(results_are_kept_apart_from_text),
        cmocka_unit_test(tools_are_found_in_input_items_and_namespaces),
        cmocka_unit_test(calls_without_ids_pair_with_their_results),
        cmocka_unit_test(an_id_that_the_client_made_up_leads_back_to_the_reply),
        cmocka_unit_test(a_list_that_is_both_continued_and_copied_is_whole_in_both_places),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
