/* The target for the HTTP request parser. */
#include "net/request_parser.h"
#include "tests/fuzz/fuzz.h"

static void describe(GString *out, const HttpRequest *request)
{
    g_autoptr(cJSON) headers = http_headers_to_json(request->headers);
    gsize len = 0;
    const char *body = g_bytes_get_data(request->body, &len);
    g_string_append_printf(out, "%s %s %zu ", request->method, request->target, len);
    json_append(out, headers);
    g_string_append_len(out, body, (gssize)len);
}

static GString *parse(GBytes *input, size_t piece)
{
    GString *out = g_string_new(NULL);
    g_autoptr(RequestParser) parser = request_parser_new();
    gsize left = 0;
    const char *text = g_bytes_get_data(input, &left);
    RequestStep step = {0};
    while ((left > 0 || step.progress == REQUEST_HEAD) && step.progress != REQUEST_REFUSED) {
        step = request_parser_feed(parser, text, MIN(piece, left));
        g_assert_cmpuint(step.used, <=, MIN(piece, left));
        text += step.used;
        left -= step.used;
        if (step.progress != REQUEST_WHOLE)
            continue;
        g_autoptr(HttpRequest) request = request_parser_take(parser);
        describe(out, request);
        /* A connection reads no request after these. */
        if (!step.keep_alive || request->websocket || g_str_equal(request->method, "CONNECT"))
            break;
    }
    return out;
}

/* The requests are the same however the bytes are split. */
void fuzz_http(GBytes *input)
{
    g_autoptr(GString) whole = parse(input, G_MAXINT);
    g_autoptr(GString) split = parse(input, g_bytes_hash(input) % 7 + 1);
    g_assert_true(g_string_equal(whole, split));
}
