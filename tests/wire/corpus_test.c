/* Exchanges with real providers, whose tool calls a separate parser listed. */
#include "tests/unit.h"

#include "base/array.h"
#include "wire/codec.h"
#include "wire/coding.h"

#define CORPUS "../shared/corpus/exchanges.jsonl.zst"

static int load_corpus(void **state)
{
    char *data = NULL;
    gsize len = 0;
    if (!g_file_get_contents(CORPUS, &data, &len, NULL))
        return 0;
    g_autoptr(GBytes) packed = g_bytes_new_take(data, len);
    g_autoptr(GBytes) lines = wire_decode("zstd", packed, NULL);
    g_autoptr(GPtrArray) texts = wire_events(lines);
    cJSON *exchanges = cJSON_CreateArray();
    ARRAY_EACH (GBytes, text, texts)
        cJSON_AddItemToArray(exchanges, json_parse_bytes(text));
    *state = exchanges;
    return 0;
}

static int free_corpus(void **state)
{
    cJSON_Delete(*state);
    return 0;
}

static const cJSON *corpus(void **state)
{
    if (!*state) {
        print_message("%s is absent\n", CORPUS);
        skip();
    }
    assert_true(cJSON_GetArraySize(*state) > 800);
    return *state;
}

static WireApi api_of(const cJSON *exchange)
{
    WireApi api = wire_api_for_target(json_text(exchange, "path"));
    assert_string_equal(wire_api_name(api), json_text(exchange, "api"));
    return api;
}

static GBytes *response_of(const cJSON *exchange)
{
    gsize len = 0;
    guchar *data = g_base64_decode(json_text(exchange, "response_base64"), &len);
    g_autoptr(GBytes) raw = g_bytes_new_take(data, len);
    GBytes *body = wire_decode(json_text(exchange, "content_encoding"), raw, NULL);
    assert_non_null(body);
    return body;
}

static void check(gboolean holds, const cJSON *exchange, const char *what)
{
    if (!holds)
        fail_msg("%s: %s", json_text(exchange, "source"), what);
}

static void check_calls(const cJSON *exchange, const WireTurn *turn)
{
    const cJSON *listed = json_first(json_get(exchange, "tool_calls"));
    ARRAY_EACH (const WireCall, call, turn->calls) {
        if (call->freeform)
            continue;
        g_autoptr(cJSON) arguments = json_parse(call->arguments, strlen(call->arguments));
        check(json_is(listed, "name", call->name), exchange, call->name);
        check(cJSON_Compare(json_get(listed, "arguments"), arguments, TRUE), exchange,
              call->arguments);
        check(*call->id, exchange, "a call has no id");
        listed = listed->next;
    }
    check(!listed, exchange, "a call was missed");
}

static void every_reply_yields_its_listed_calls(void **state)
{
    JSON_EACH (exchange, corpus(state)) {
        g_autoptr(GBytes) body = response_of(exchange);
        g_autoptr(WireTurn) turn = wire_turn_parse(api_of(exchange), body);
        check_calls(exchange, turn);
        if (json_int(exchange, "status", 0) != 200)
            check(turn->error != NULL, exchange, "the error was not read");
        else if (!strstr(json_text(exchange, "source"), "test_invalid_response"))
            check(turn->complete || turn->error || turn->background, exchange, "not complete");
    }
}

static gboolean has_result(const WireTurn *turn, const char *id)
{
    ARRAY_EACH (const WireResult, result, turn->provider_results) {
        if (strcmp(result->call_id, id) == 0)
            return TRUE;
    }
    return FALSE;
}

static void every_item_is_known_and_the_providers_calls_have_results(void **state)
{
    guint calls[WIRE_API_INTERACTIONS + 1] = {0};
    JSON_EACH (exchange, corpus(state)) {
        g_autoptr(GBytes) body = response_of(exchange);
        g_autoptr(WireTurn) turn = wire_turn_parse(api_of(exchange), body);
        ARRAY_EACH (const char, kind, turn->unknown)
            check(FALSE, exchange, kind);
        ARRAY_EACH (const WireCall, call, turn->provider_calls)
            check(*call->name && has_result(turn, call->id), exchange, call->id);
        calls[api_of(exchange)] += turn->provider_calls->len;
    }
    for (WireApi api = WIRE_API_MESSAGES; api <= WIRE_API_GEMINI; api++)
        assert_true(calls[api] > 0);
}

static gboolean has_call(const WireRequest *request, const char *id)
{
    ARRAY_EACH (const WireMessage, message, request->messages) {
        ARRAY_EACH (const WireCall, call, message->calls) {
            if (strcmp(call->id, id) == 0)
                return TRUE;
        }
    }
    return FALSE;
}

static void every_result_in_a_request_pairs_with_a_call(void **state)
{
    int results = 0;
    JSON_EACH (exchange, corpus(state)) {
        const char *text = json_text(exchange, "request");
        if (!*text)
            continue;
        g_autoptr(GBytes) body = g_bytes_new_static(text, strlen(text));
        g_autoptr(WireRequest) request =
            wire_request_parse(api_of(exchange), json_text(exchange, "path"), body, NULL);
        check(request != NULL, exchange, "the request was not read");
        ARRAY_EACH (const char, kind, request ? request->unknown : NULL)
            check(FALSE, exchange, kind);
        gboolean whole =
            request && !request->previous_id && !json_get(request->json, "conversation");
        ARRAY_EACH (const WireMessage, message, whole ? request->messages : NULL) {
            ARRAY_EACH (const WireResult, result, message->results) {
                check(has_call(request, result->call_id), exchange, result->call_id);
                results++;
            }
        }
    }
    assert_true(results > 300);
}

static void a_reply_cut_early_is_never_complete(void **state)
{
    JSON_EACH (exchange, corpus(state)) {
        g_autoptr(GBytes) body = response_of(exchange);
        g_autoptr(GBytes) part = g_bytes_new_from_bytes(body, 0, g_bytes_get_size(body) / 5);
        g_autoptr(WireTurn) turn = wire_turn_parse(api_of(exchange), part);
        check(!turn->complete, exchange, "complete though cut");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_reply_yields_its_listed_calls),
        cmocka_unit_test(every_item_is_known_and_the_providers_calls_have_results),
        cmocka_unit_test(every_result_in_a_request_pairs_with_a_call),
        cmocka_unit_test(a_reply_cut_early_is_never_complete),
    };
    return cmocka_run_group_tests(tests, load_corpus, free_corpus);
}
