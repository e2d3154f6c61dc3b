/* Targets for server-sent events and the four model APIs. */
#include <string.h>

#include "base/array.h"
#include "tests/fuzz/fuzz.h"
#include "wire/codec.h"
#include "wire/sse.h"

/* The events of a stream, written out again with `newline`. */
static GString *reframe(const char *text, size_t len, const char *newline)
{
    GString *out = g_string_new(NULL);
    g_autoptr(GString) data = g_string_new(NULL);
    for (SseReader reader = sse_reader(text, len); sse_next(&reader, data);) {
        g_assert_true(reader.at <= reader.end);
        g_string_append(out, "data: ");
        for (size_t i = 0; i < data->len; i++) {
            if (data->str[i] == '\n')
                g_string_append_printf(out, "%sdata: ", newline);
            else
                g_string_append_c(out, data->str[i]);
        }
        g_string_append_printf(out, "%s%s", newline, newline);
    }
    return out;
}

/* The events are the same whichever line ending carries them. */
void fuzz_sse(GBytes *input)
{
    gsize len = 0;
    const char *text = g_bytes_get_data(input, &len);
    g_autoptr(GString) plain = reframe(len ? text : "", len, "\n");
    g_autoptr(GString) other = reframe(plain->str, plain->len, len % 2 ? "\r\n" : "\r");
    g_autoptr(GString) again = reframe(other->str, other->len, "\n");
    g_assert_true(g_string_equal(plain, again));
    g_ptr_array_unref(wire_events(input));
}

static void check_same_request(const WireRequest *fresh, const WireRequest *reused)
{
    g_assert_true(!fresh == !reused);
    if (!fresh || !reused)
        return;
    g_autofree char *left = json_print(fresh->json);
    g_autofree char *right = json_print(reused->json);
    g_assert_cmpstr(left, ==, right);
    g_assert_cmpuint(fresh->messages->len, ==, reused->messages->len);
    g_assert_cmpuint(fresh->tools->len, ==, reused->tools->len);
}

static void check_answer(const WireRequest *request, const WireTurn *turn)
{
    g_autoptr(WireReply) reply = wire_reply_new(request, turn);
    GByteArray *joined = g_byte_array_new();
    ARRAY_EACH (GBytes, piece, reply->pieces)
        g_byte_array_append(joined, g_bytes_get_data(piece, NULL), g_bytes_get_size(piece));
    g_autoptr(GBytes) body = g_byte_array_free_to_bytes(joined);
    g_autoptr(WireTurn) again = wire_turn_parse(request->api, body);
    if (turn->text && *turn->text && g_utf8_validate(turn->text, -1, NULL))
        g_assert_cmpstr(again->text, ==, turn->text);
}

/* The input is bodies with form feeds between them. Each is read as a request and as a reply. The
 * reader that reuses earlier requests must agree with the one that does not, and the text of a turn
 * must survive being sent again. */
static void fuzz_api(GBytes *input, const char *target)
{
    WireApi api = wire_api_for_target(target);
    g_autoptr(GPtrArray) bodies = fuzz_split(input, '\f');
    g_autoptr(WireReader) reader = wire_reader_new();
    g_autoptr(WireRequest) earlier = NULL;
    ARRAY_EACH (GBytes, body, bodies) {
        g_autoptr(WireTurn) turn = wire_turn_parse(api, body);
        wire_event_ends_turn(body);
        wire_turn_follow(turn, wire_count_calls(earlier));
        ARRAY_EACH (const WireCall, call, turn->calls)
            g_assert_nonnull(call->id);
        if (earlier)
            check_answer(earlier, turn);
        WireRequest *request = wire_request_parse(api, target, body, NULL);
        check_same_request(request, wire_reader_parse(reader, api, target, body, NULL));
        if (request) {
            wire_request_free(earlier);
            earlier = request;
        }
    }
}

void fuzz_chat(GBytes *input)
{
    fuzz_api(input, "/v1/chat/completions");
}

void fuzz_gemini(GBytes *input)
{
    fuzz_api(input, "/v1beta/models/m:streamGenerateContent?alt=sse");
}

void fuzz_messages(GBytes *input)
{
    fuzz_api(input, "/v1/messages");
}

void fuzz_responses(GBytes *input)
{
    fuzz_api(input, "/v1/responses");
}
