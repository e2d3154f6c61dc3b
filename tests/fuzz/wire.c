/* Targets for server-sent events, Bedrock's event stream and the model APIs. */
#include <string.h>
#include <zlib.h>

#include "base/array.h"
#include "tests/fuzz/fuzz.h"
#include "wire/bedrock.h"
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
    g_assert_cmpuint(wire_count_calls(fresh), ==, wire_count_calls(reused));
    g_assert_cmpuint(wire_find_tail(fresh), ==, wire_find_tail(reused));
}

static GBytes *join(const GPtrArray *pieces)
{
    GByteArray *joined = g_byte_array_new();
    ARRAY_EACH (GBytes, piece, pieces)
        g_byte_array_append(joined, g_bytes_get_data(piece, NULL), g_bytes_get_size(piece));
    return g_byte_array_free_to_bytes(joined);
}

static void check_answer(const WireRequest *request, const WireTurn *turn)
{
    g_autoptr(WireReply) reply = wire_reply_new(request, turn);
    g_autoptr(GBytes) body = join(reply->pieces);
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
            g_assert_true(call->id && !call->by_provider);
        ARRAY_EACH (const WireCall, call, turn->provider_calls)
            g_assert_true(call->id && call->name && call->arguments);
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

static void append_word(GByteArray *out, size_t number)
{
    guint32 word = GUINT32_TO_BE(number);
    g_byte_array_append(out, (const guint8 *)&word, sizeof word);
}

/* A message with right checksums, which mutation alone would never reach. The input's first byte is
 * the length of the headers, and the rest is those and the payload. */
static GBytes *frame(GBytes *input)
{
    gsize len = 0;
    const guint8 *data = g_bytes_get_data(input, &len);
    GByteArray *out = g_byte_array_new();
    if (len > 0) {
        append_word(out, len - 1 + 4 * sizeof(guint32));
        append_word(out, data[0]);
        append_word(out, crc32(0, out->data, out->len));
        g_byte_array_append(out, data + 1, len - 1);
        append_word(out, crc32(0, out->data, out->len));
    }
    return g_byte_array_free_to_bytes(out);
}

/* Whatever is recorded of a stream can be sent again as a sound one. */
static void check_rewrapped(GBytes *stream)
{
    g_autoptr(GBytes) sse = bedrock_unwrap_stream(stream, NULL);
    g_autoptr(GPtrArray) messages = bedrock_rewrap_stream(sse);
    g_autoptr(GBytes) sent = join(messages);
    g_autoptr(GError) error = NULL;
    g_bytes_unref(bedrock_unwrap_stream(sent, &error));
    g_assert_no_error(error);
}

void fuzz_bedrock(GBytes *input)
{
    g_autoptr(GBytes) framed = frame(input);
    check_rewrapped(framed);
    check_rewrapped(input);
    g_bytes_unref(bedrock_unwrap_request("/model/m/count-tokens", input));
    fuzz_api(input, "/model/m/invoke-with-response-stream");
}

void fuzz_chat(GBytes *input)
{
    fuzz_api(input, "/v1/chat/completions");
}

void fuzz_gemini(GBytes *input)
{
    fuzz_api(input, "/v1beta/models/m:streamGenerateContent?alt=sse");
}

void fuzz_interactions(GBytes *input)
{
    fuzz_api(input, "/v1beta/interactions");
}

void fuzz_messages(GBytes *input)
{
    fuzz_api(input, "/v1/messages");
}

void fuzz_responses(GBytes *input)
{
    fuzz_api(input, "/v1/responses");
}
