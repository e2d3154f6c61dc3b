/* Replies that we write are read back, and awkward ones that providers write are read. */
#include "tests/unit.h"

#include "base/array.h"
#include "tests/wire/quoted.h"

#define TEXT "Je regarde d'abord 日本語のファイル, then \"run\" it.\n"
#define THOUGHT "The user wants a listing, so the shell will do."
#define ARGUMENTS "{\"command\":\"ls -la 日本語 && echo done\",\"n\":18446744073709551617}"

static const struct {
    const char *target;
    const char *body;
} forms[] = {
    {"/v1/messages?beta=true", "{'model':'m','messages':[],'stream':true}"},
    {"/v1/messages", "{'model':'m','messages':[]}"},
    {"/v1/responses", "{'model':'m','input':[],'stream':true}"},
    {"/v1/responses", "{'model':'m','input':'hi'}"},
    {"/v1/chat/completions",
     "{'model':'m','messages':[],'stream':true,'stream_options':{'include_usage':true}}"},
    {"/v1/chat/completions", "{'model':'m','messages':[]}"},
    {"/v1beta/models/m:streamGenerateContent?alt=sse", "{'contents':[]}"},
    {"/v1beta/models/m:streamGenerateContent", "{'contents':[]}"},
    {"/v1beta/models/m:generateContent", "{'contents':[]}"},
    {"/v1beta/interactions", "{'model':'m','input':'hi','stream':true}"},
    {"/v1beta/interactions", "{'model':'m','input':'hi'}"},
};

static WireTurn *sample_turn(void)
{
    WireTurn *turn = wire_turn_new();
    turn->text = g_strdup(TEXT);
    turn->reasoning = g_strdup(THOUGHT);
    turn->usage = (WireUsage){.input = 900, .output = 70, .cached = 800, .reasoning = -1};
    g_ptr_array_add(turn->calls, wire_call_new("one", "shell", ARGUMENTS));
    g_ptr_array_add(turn->calls, wire_call_new("two", "look", "{}"));
    return turn;
}

static GBytes *written(const WireRequest *request, const WireTurn *turn)
{
    g_autoptr(WireReply) reply = wire_reply_new(request, turn);
    assert_true(request->stream ? reply->pieces->len > 4 : reply->pieces->len == 1);
    GString *body = g_string_new(NULL);
    ARRAY_EACH (GBytes, piece, reply->pieces)
        g_string_append_len(body, g_bytes_get_data(piece, NULL), g_bytes_get_size(piece));
    return g_string_free_to_bytes(body);
}

static WireTurn *read_back(const WireRequest *request, const WireTurn *turn)
{
    g_autoptr(GBytes) body = written(request, turn);
    return wire_turn_parse(request->api, body);
}

static void a_turn_survives_every_api_and_form(void **state)
{
    g_autoptr(WireTurn) sample = sample_turn();
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autoptr(WireRequest) request = request_of(forms[i].target, forms[i].body);
        g_autoptr(WireTurn) turn = read_back(request, sample);
        g_autoptr(WireTurn) again = read_back(request, sample);
        assert_true(turn->complete);
        assert_string_equal(turn->model, "m");
        assert_string_equal(turn->text, TEXT);
        assert_string_equal(turn->reasoning, THOUGHT);
        assert_int_equal(turn->calls->len, 2);
        assert_string_equal(call_at(turn, 0)->arguments, ARGUMENTS);
        assert_string_equal(call_at(turn, 1)->id, "two");
        assert_string_equal(call_at(turn, 1)->name, "look");
        assert_int_equal(turn->usage.input, 900);
        assert_int_equal(turn->usage.output, 70);
        assert_int_equal(turn->usage.cached, 800);
        assert_string_not_equal(turn->id, again->id);
    }
}

static void a_reply_cut_anywhere_never_gives_part_of_a_call(void **state)
{
    g_autoptr(WireTurn) sample = sample_turn();
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autoptr(WireRequest) request = request_of(forms[i].target, forms[i].body);
        g_autoptr(GBytes) body = written(request, sample);
        for (size_t len = 0; len < g_bytes_get_size(body); len += 3) {
            g_autoptr(GBytes) cut = g_bytes_new(g_bytes_get_data(body, NULL), len);
            g_autoptr(WireTurn) turn = wire_turn_parse(request->api, cut);
            assert_true(g_str_has_prefix(TEXT, turn->text ? turn->text : ""));
            assert_true(!turn->complete || turn->calls->len == 2);
            if (turn->calls->len)
                assert_string_equal(call_at(turn, 0)->arguments, ARGUMENTS);
        }
    }
}

static void reviews_ride_in_the_turn_only_when_asked_for(void **state)
{
    g_autoptr(WireTurn) sample = sample_turn();
    WireCall *flagged = sample->calls->pdata[0];
    flagged->review = WIRE_REVIEW_DENY;
    flagged->review_reason = g_strdup("risky");
    ((WireCall *)sample->calls->pdata[1])->review = WIRE_REVIEW_ALLOW;
    g_autoptr(WireRequest) asking =
        request_of("/v1/messages",
                   "{'messages':[],'stream':true,'safeguards':[{'type':'dangerous_tool_use'}]}");
    g_autoptr(WireTurn) turn = read_back(asking, sample);
    assert_int_equal(call_at(turn, 0)->review, WIRE_REVIEW_DENY);
    assert_string_equal(call_at(turn, 0)->review_reason, "risky");
    assert_int_equal(call_at(turn, 1)->review, WIRE_REVIEW_ALLOW);
    g_autoptr(WireRequest) plain = request_of("/v1/messages", "{'messages':[]}");
    g_autoptr(WireTurn) unreviewed = read_back(plain, sample);
    assert_int_equal(call_at(unreviewed, 0)->review, WIRE_REVIEW_NONE);
}

static void a_free_form_call_keeps_its_namespace(void **state)
{
    g_autoptr(WireTurn) sample = wire_turn_new();
    WireCall *call = wire_call_new("c", "exec", "text(await tools.ls())");
    call->freeform = TRUE;
    call->group = g_strdup("functions");
    g_ptr_array_add(sample->calls, call);
    g_autoptr(WireRequest) request =
        request_of("/v1/responses", "{'type':'response.create','input':[]}");
    g_autoptr(WireTurn) turn = read_back(request, sample);
    assert_true(call_at(turn, 0)->freeform);
    assert_string_equal(call_at(turn, 0)->group, "functions");
    assert_string_equal(call_at(turn, 0)->arguments, call->arguments);
}

static void errors_have_each_apis_shape_and_are_read_back(void **state)
{
    static const char *const words[] = {"rate_limit_exceeded", "rate_limit_error",
                                        "rate_limit_exceeded", "rate_limit_exceeded",
                                        "RESOURCE_EXHAUSTED",  "RESOURCE_EXHAUSTED"};
    for (WireApi api = WIRE_API_NONE; api <= WIRE_API_INTERACTIONS; api++) {
        g_autoptr(WireReply) reply = wire_reply_new_error(api, 429, "slow \"down\"");
        assert_contains(g_bytes_get_data(reply->pieces->pdata[0], NULL), words[api]);
        g_autoptr(WireTurn) turn = wire_turn_parse(api, reply->pieces->pdata[0]);
        assert_string_equal(turn->error, "slow \"down\"");
        assert_false(turn->complete);
    }
}

#define CALLS(list) "data: {'choices':[{'delta':{'tool_calls':[" list "]}}]}\n\n"
#define FINISH "data: {'choices':[{'delta':{},'finish_reason':'tool_calls'}]}\n\n"

static void assert_two_calls(const char *stream, const char *first, const char *second)
{
    g_autoptr(WireTurn) turn = turn_of(WIRE_API_CHAT, stream);
    assert_int_equal(turn->calls->len, 2);
    assert_string_equal(call_at(turn, 0)->name, "a");
    assert_string_equal(call_at(turn, 0)->arguments, first);
    assert_string_equal(call_at(turn, 1)->name, "b");
    assert_string_equal(call_at(turn, 1)->arguments, second);
    assert_string_not_equal(call_at(turn, 0)->id, call_at(turn, 1)->id);
}

static void interleaved_calls_stay_apart(void **state)
{
    assert_two_calls(CALLS("{'index':0,'id':'x','function':{'name':'a','arguments':'[1'}}")
                         CALLS("{'index':1,'id':'y','function':{'name':'b','arguments':'[2'}}")
                             CALLS("{'index':0,'function':{'arguments':']'}}")
                                 CALLS("{'index':1,'id':'','function':{'name':'','arguments':']'}}")
                                     FINISH,
                     "[1]", "[2]");
}

static void several_calls_in_a_chunk_all_count_even_without_arguments(void **state)
{
    assert_two_calls(CALLS("{'index':0,'id':'x','function':{'name':'a'}},"
                           "{'index':1,'id':'y','function':{'name':'b','arguments':''}}") FINISH,
                     "{}", "{}");
}

static void calls_that_share_an_index_stay_apart(void **state)
{
    assert_two_calls(CALLS("{'index':0,'id':'x','function':{'name':'a','arguments':'[1]'}}")
                         CALLS("{'index':0,'id':'y','function':{'name':'b','arguments':'[2'}}")
                             CALLS("{'index':0,'function':{'arguments':']'}}") FINISH,
                     "[1]", "[2]");
    assert_two_calls(CALLS("{'id':'','function':{'name':'a','arguments':'[1]'}}")
                         CALLS("{'id':'','function':{'name':'b','arguments':'[2]'}}") FINISH,
                     "[1]", "[2]");
}

static void a_turn_is_built_from_items_when_the_final_output_is_empty(void **state)
{
    g_autoptr(WireTurn) turn = turn_of(
        WIRE_API_RESPONSES,
        "{'type':'response.output_item.done','item':{'type':'message','content':[{'text':'hi'}]}}\n"
        "{'type':'response.output_item.done','item':{'type':'local_shell_call','call_id':'c','"
        "action':{}}}\n"
        "{'type':'response.completed','response':{'id':'r','output':[]}}\n"
        "{'type':'response.completed','response':{'id':'repeated'}}\n");
    assert_true(turn->complete);
    assert_string_equal(turn->id, "r");
    assert_string_equal(turn->text, "hi");
    assert_string_equal(call_at(turn, 0)->name, "local_shell");
}

static void only_a_terminal_event_ends_a_websocket_turn(void **state)
{
    g_autoptr(GBytes) last = quoted("{'type':'response.failed'}");
    g_autoptr(GBytes) delta =
        quoted("{'type':'response.output_text.delta','delta':'response.completed'}");
    assert_true(wire_event_ends_turn(last));
    assert_false(wire_event_ends_turn(delta));
}

static void a_chunk_with_text_and_usage_gives_both(void **state)
{
    g_autoptr(WireTurn) turn = turn_of(
        WIRE_API_GEMINI, ": keep-alive\r\n\r\ndata:{'response':{'candidates':[{'content':{'parts':"
                         "[{'text':'a\\ud83d\\u0000b'}]},'finishReason':'STOP'}],"
                         "'usageMetadata':{'promptTokenCount':3}}}\r\n\r\n");
    assert_string_equal(turn->text, "a\xef\xbf\xbd\xef\xbf\xbd"
                                    "b");
    assert_int_equal(turn->usage.input, 3);
    assert_int_equal(turn->usage.output, -1);
}

static void a_damaged_event_leaves_the_turn_incomplete(void **state)
{
    g_autoptr(WireTurn) turn = turn_of(WIRE_API_CHAT, "data: {'choi\n\n" FINISH);
    assert_false(turn->complete);
}

static void tokens_are_counted_on_either_apis_route(void **state)
{
    g_autoptr(GBytes) body = g_bytes_new_static("12345678", 8);
    g_autoptr(WireReply) messages = wire_reply_new_count("/v1/messages/count_tokens", body);
    g_autoptr(WireReply) gemini = wire_reply_new_count("/v1beta/models/m:countTokens", body);
    g_autoptr(cJSON) first = json_parse_bytes(messages->pieces->pdata[0]);
    g_autoptr(cJSON) second = json_parse_bytes(gemini->pieces->pdata[0]);
    assert_int_equal(json_int(first, "input_tokens", 0), 2);
    assert_int_equal(json_int(second, "totalTokens", 0), 2);
    assert_null(wire_reply_new_count("/v1/messages", body));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_turn_survives_every_api_and_form),
        cmocka_unit_test(a_reply_cut_anywhere_never_gives_part_of_a_call),
        cmocka_unit_test(reviews_ride_in_the_turn_only_when_asked_for),
        cmocka_unit_test(a_free_form_call_keeps_its_namespace),
        cmocka_unit_test(errors_have_each_apis_shape_and_are_read_back),
        cmocka_unit_test(interleaved_calls_stay_apart),
        cmocka_unit_test(several_calls_in_a_chunk_all_count_even_without_arguments),
        cmocka_unit_test(calls_that_share_an_index_stay_apart),
        cmocka_unit_test(a_turn_is_built_from_items_when_the_final_output_is_empty),
        cmocka_unit_test(only_a_terminal_event_ends_a_websocket_turn),
        cmocka_unit_test(a_chunk_with_text_and_usage_gives_both),
        cmocka_unit_test(a_damaged_event_leaves_the_turn_incomplete),
        cmocka_unit_test(tokens_are_counted_on_either_apis_route),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
