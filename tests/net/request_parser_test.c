#include "net/request_parser.h"
#include "tests/unit.h"

/* Feeds `text` in pieces of `piece` bytes and adds each whole request to `requests`. */
static RequestStep feed(RequestParser *parser, const char *text, size_t piece, GPtrArray *requests)
{
    RequestStep step = {0};
    size_t left = strlen(text);
    while ((left > 0 || step.progress == REQUEST_HEAD) && step.progress != REQUEST_REFUSED) {
        step = request_parser_feed(parser, text, MIN(piece, left));
        text += step.used;
        left -= step.used;
        if (step.progress == REQUEST_WHOLE)
            g_ptr_array_add(requests, request_parser_take(parser));
    }
    return step;
}

static GPtrArray *parse(const char *text, size_t piece)
{
    g_autoptr(RequestParser) parser = request_parser_new();
    GPtrArray *requests = g_ptr_array_new_with_free_func((GDestroyNotify)http_request_unref);
    assert_int_equal(feed(parser, text, piece, requests).progress, REQUEST_WHOLE);
    return requests;
}

static void assert_refused(const char *text, int status, const char *reason)
{
    g_autoptr(RequestParser) parser = request_parser_new();
    RequestStep step = feed(parser, text, G_MAXINT, NULL);
    assert_int_equal(step.progress, REQUEST_REFUSED);
    assert_int_equal(step.status, status);
    assert_contains(step.reason, reason);
}

static void assert_body(const HttpRequest *request, const char *body)
{
    assert_int_equal(g_bytes_get_size(request->body), strlen(body));
    assert_memory_equal(g_bytes_get_data(request->body, NULL), body, strlen(body));
}

static void pipelined_requests_are_the_same_however_they_are_split(void **state)
{
    const char *text = "POST /a?b=c HTTP/1.1\r\nX-One: 1 \r\nEmpty:\r\nx-one: 2\r\n"
                       "Content-Length: 5\r\n\r\nhello"
                       "PUT /d HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"
                       "2\r\nab\r\n1;x=y\r\nc\r\n0\r\nTrailing: 1\r\n\r\n"
                       "GET / HTTP/1.1\r\n\r\n";
    for (size_t piece = 1; piece <= strlen(text); piece++) {
        g_autoptr(GPtrArray) requests = parse(text, piece);
        assert_int_equal(requests->len, 3);
        const HttpRequest *first = requests->pdata[0];
        const HttpRequest *second = requests->pdata[1];
        g_autoptr(cJSON) headers = http_headers_to_json(first->headers);
        g_autofree char *printed = json_print(headers);
        assert_string_equal(first->method, "POST");
        assert_string_equal(first->target, "/a?b=c");
        assert_contains(printed, "\"x-one\":\"1, 2\"");
        assert_string_equal(json_text(headers, "empty"), "");
        assert_body(first, "hello");
        assert_body(second, "abc");
        assert_null(http_headers_get(second->headers, "Trailing"));
        assert_body(requests->pdata[2], "");
    }
}

static void a_whole_url_is_split_into_origin_and_target(void **state)
{
    g_autoptr(GPtrArray) requests = parse("GET http://example.test:81?q HTTP/1.1\r\n\r\n", 7);
    const HttpRequest *request = requests->pdata[0];
    assert_string_equal(request->origin, "http://example.test:81");
    assert_string_equal(request->target, "/?q");
}

static void an_upgrade_to_anything_but_websocket_is_an_ordinary_request(void **state)
{
    g_autoptr(GPtrArray) requests = parse(
        "POST / HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: h2c\r\nContent-Length: 2\r\n\r\nhi"
        "GET / HTTP/1.1\r\nConnection: keep-alive, Upgrade\r\nUpgrade: WebSocket\r\n"
        "Sec-WebSocket-Key: x\r\n\r\n",
        1000);
    assert_body(requests->pdata[0], "hi");
    assert_false(((HttpRequest *)requests->pdata[0])->websocket);
    assert_true(((HttpRequest *)requests->pdata[1])->websocket);
}

static void ambiguous_requests_are_refused(void **state)
{
    assert_refused("POST / HTTP/1.1\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n",
                   400, "not a plain HTTP/1.1 request");
    assert_refused("GET / HTTP/1.1\r\nA: b\rC: d\r\n\r\n", 400, "");
    assert_refused("\x16\x03\x01", 400, "not a plain HTTP/1.1 request");
    assert_refused("OPTIONS * HTTP/1.1\r\n\r\n", 400, "slash");
}

static void limits_are_enforced_before_the_rest_arrives(void **state)
{
    g_autofree char *filler = g_strnfill(HTTP_MAX_HEAD_BYTES, 'a');
    g_autofree char *long_head = g_strconcat("GET / HTTP/1.1\r\nA: ", filler, NULL);
    assert_refused(long_head, 431, "128 KiB");
    assert_refused("POST / HTTP/1.1\r\nContent-Length: 134217729\r\n\r\n", 413, "128 MiB");

    g_autoptr(GString) many = g_string_new("GET / HTTP/1.1\r\n");
    for (int i = 0; i < 1002; i++)
        g_string_append(many, "a: b\r\n");
    assert_refused(many->str, 431, "1000 headers");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pipelined_requests_are_the_same_however_they_are_split),
        cmocka_unit_test(a_whole_url_is_split_into_origin_and_target),
        cmocka_unit_test(an_upgrade_to_anything_but_websocket_is_an_ordinary_request),
        cmocka_unit_test(ambiguous_requests_are_refused),
        cmocka_unit_test(limits_are_enforced_before_the_rest_arrives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
