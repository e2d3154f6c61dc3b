#include "fakes/web/web.h"

#include "tests/unit.h"

static void ignore_head(HttpReply *reply, int status, const GPtrArray *headers)
{
}

static gboolean ignore_data(HttpReply *reply, const char *data, size_t len)
{
    return TRUE;
}

static void ignore_end(HttpReply *reply, const char *failure)
{
}

static gboolean receives(const char *target, const char *header, const char *body, const char *text)
{
    g_autoptr(FakeWeb) web = fake_web_new(NULL, NULL);
    g_autoptr(HttpRequest) request = http_request_new("POST", target);
    http_headers_add(request->headers, "X-Note", header);
    g_bytes_unref(request->body);
    request->body = g_bytes_new(body, strlen(body));
    HttpReply reply = {.head = ignore_head, .data = ignore_data, .end = ignore_end};
    HttpBackend *backend = fake_web_backend(web);
    backend->open(backend, request, &reply);
    return fake_web_received(web, text);
}

static void encoded_text_is_found_in_every_part_of_a_request(void **state)
{
    assert_true(receives("/?q=a%2Fb", "", "", "a/b"));
    assert_true(receives("/", "a%2Fb", "", "a/b"));
    assert_true(receives("/", "", "a%2fb", "a/b"));
    assert_false(receives("/a", "b", "", "a/b"));
}

static void a_stray_percent_sign_hides_nothing(void **state)
{
    assert_true(receives("/?done=100%&q=a%2Fb", "", "", "a/b"));
    assert_true(receives("/", "", "a%2Fb %2", "a/b %2"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(encoded_text_is_found_in_every_part_of_a_request),
        cmocka_unit_test(a_stray_percent_sign_hides_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
