/* Each API's counts of tokens, in the one convention of WireUsage. */
#include "tests/unit.h"

#include "tests/wire/quoted.h"

#define CHAT(usage) "{'choices':[],'usage':{" usage "}}"

static const struct {
    WireApi api;
    const char *reply;
    WireUsage expected; /* input, output, cached, cache_write, reasoning */
} cases[] = {
    {WIRE_API_CHAT,
     CHAT("'prompt_tokens':10,'completion_tokens':2,'total_tokens':112,"
          "'completion_tokens_details':{'reasoning_tokens':100}"),
     {10, 102, -1, -1, 100, -1}},
    {WIRE_API_CHAT,
     CHAT("'prompt_tokens':10,'completion_tokens':102,'total_tokens':112,"
          "'completion_tokens_details':{'reasoning_tokens':100}"),
     {10, 102, -1, -1, 100, -1}},
    {WIRE_API_CHAT,
     CHAT("'prompt_tokens':10,'completion_tokens':2,'reasoning_tokens':100"),
     {10, 102, -1, -1, 100, -1}},
    {WIRE_API_CHAT,
     CHAT("'prompt_tokens':10,'completion_tokens':2,'cached_tokens':8"),
     {10, 2, 8, -1, -1, -1}},
    {WIRE_API_CHAT,
     CHAT("'prompt_tokens':10,'prompt_cache_hit_tokens':8"),
     {10, -1, 8, -1, -1, -1}},
    {WIRE_API_CHAT,
     "{'choices':[{'delta':{},'usage':{'prompt_tokens':10,'cached_tokens':8}}]}",
     {10, -1, 8, -1, -1, -1}},
    {WIRE_API_CHAT, "{'x_groq':{'usage':{'prompt_tokens':10}}}", {10, -1, -1, -1, -1, -1}},
    {WIRE_API_CHAT,
     CHAT("'prompt_tokens':10,'completion_tokens':2,'total_tokens':82,"
          "'cache_read_input_tokens':30,'cache_creation_input_tokens':40"),
     {80, 2, 30, 40, -1, -1}},
    {WIRE_API_CHAT,
     CHAT("'prompt_tokens':10,'completion_tokens':2,'total_tokens':12,"
          "'cache_read_input_tokens':500"),
     {510, 2, 500, -1, -1, -1}},
    {WIRE_API_CHAT,
     CHAT("'prompt_tokens':10,'completion_tokens':2,'total_tokens':612,"
          "'cache_read_input_tokens':500,'reasoning_tokens':100"),
     {510, 102, 500, -1, 100, -1}},
    {WIRE_API_CHAT,
     CHAT("'prompt_tokens':10,'completion_tokens':2,'total_tokens':0,'reasoning_tokens':100"),
     {10, 102, -1, -1, 100, -1}},
    {WIRE_API_CHAT, CHAT("'prompt_tokens':10,'total_tokens':15"), {10, 5, -1, -1, -1, -1}},
    {WIRE_API_CHAT, CHAT("'input_tokens':10,'output_tokens':3"), {10, 3, -1, -1, -1, -1}},
    {WIRE_API_MESSAGES,
     "{'content':[],'usage':{'input_tokens':5,'cache_creation':"
     "{'ephemeral_5m_input_tokens':100,'ephemeral_1h_input_tokens':50}}}",
     {155, -1, -1, 150, -1, 50}},
    {WIRE_API_MESSAGES,
     "{'type':'message_start','message':{'usage':{'input_tokens':5}}}"
     "{'type':'message_delta','usage':{'cache_read_input_tokens':900,'output_tokens':9}}",
     {905, 9, 900, -1, -1, -1}},
    {WIRE_API_RESPONSES,
     "{'output':[],'usage':{'input_tokens':90,'output_tokens':5,'total_tokens':95,"
     "'input_tokens_details':{'cached_tokens':30,'cache_write_tokens':40}}}",
     {90, 5, 30, 40, -1, -1}},
    {WIRE_API_GEMINI,
     "{'usageMetadata':{'promptTokenCount':10,'thoughtsTokenCount':7}}",
     {10, 7, -1, -1, 7, -1}},
    {WIRE_API_GEMINI,
     "{'usageMetadata':{'promptTokenCount':10,'thoughtsTokenCount':7}}"
     "{'usageMetadata':{'promptTokenCount':10,'candidatesTokenCount':3,"
     "'toolUsePromptTokenCount':500}}",
     {510, 10, -1, -1, 7, -1}},
    {WIRE_API_INTERACTIONS,
     "{'status':'completed','usage':{'total_input_tokens':10,'total_cached_tokens':4,"
     "'total_output_tokens':3,'total_thought_tokens':7,'total_tool_use_tokens':500}}",
     {510, 10, 4, -1, 7, -1}},
    {WIRE_API_MESSAGES,
     "{'type':'message_start','message':{'usage':{'input_tokens':5,'output_tokens':1,"
     "'cache_read_input_tokens':30,'cache_creation_input_tokens':5000}}}"
     "{'type':'message_delta','usage':{'input_tokens':6,'output_tokens':9}}",
     {5036, 9, 30, 5000, -1, -1}},
    {WIRE_API_MESSAGES,
     "{'content':[],'usage':{'input_tokens':-4,'output_tokens':1e30}}",
     {-1, -1, -1, -1, -1, -1}},
};

static char *print_usage(WireUsage usage)
{
    return g_strdup_printf("%d %d %d %d %d", (int)usage.input, (int)usage.output, (int)usage.cached,
                           (int)usage.cache_write, (int)usage.reasoning);
}

static void assert_usage(WireUsage found, WireUsage expected)
{
    g_autofree char *left = print_usage(found);
    g_autofree char *right = print_usage(expected);
    assert_string_equal(left, right);
}

static void every_token_is_counted_once(void **state)
{
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(WireTurn) turn = turn_of(cases[i].api, cases[i].reply);
        assert_usage(turn->usage, cases[i].expected);
    }
}

static void a_compaction_costs_tokens_but_is_no_part_of_the_conversation(void **state)
{
    g_autoptr(WireTurn) turn =
        turn_of(WIRE_API_MESSAGES,
                "{'content':[],'usage':{'input_tokens':50,'output_tokens':5,'iterations':["
                "{'type':'compaction','input_tokens':9000,'output_tokens':40},"
                "{'type':'message','input_tokens':50,'output_tokens':5}]}}");
    assert_usage(turn->usage, (WireUsage){9050, 45, -1, -1, -1, -1});
    assert_usage(turn->main_usage, (WireUsage){50, 5, -1, -1, -1, -1});
}

static void a_fallback_is_the_model_that_answered(void **state)
{
    g_autoptr(WireTurn) turn = turn_of(
        WIRE_API_MESSAGES, "{'type':'message_start','message':{'model':'first'}}"
                           "{'type':'content_block_start','content_block':"
                           "{'type':'fallback','from':{'model':'first'},'to':{'model':'second'}}}");
    assert_string_equal(turn->model, "second");
}

static void a_written_reply_keeps_what_went_to_the_cache(void **state)
{
    static const char *const targets[] = {"/v1/messages", "/v1/responses", "/chat/completions"};
    g_autoptr(WireTurn) turn = wire_turn_new();
    turn->usage = (WireUsage){900, 70, 500, 300, -1, -1};
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        g_autoptr(WireRequest) request = request_of(targets[i], "{'messages':[],'input':[]}");
        g_autoptr(WireReply) reply = wire_reply_new(request, turn);
        g_autoptr(WireTurn) again = wire_turn_parse(request->api, reply->pieces->pdata[0]);
        again->usage.reasoning = -1;
        assert_usage(again->usage, turn->usage);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_token_is_counted_once),
        cmocka_unit_test(a_compaction_costs_tokens_but_is_no_part_of_the_conversation),
        cmocka_unit_test(a_fallback_is_the_model_that_answered),
        cmocka_unit_test(a_written_reply_keeps_what_went_to_the_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
