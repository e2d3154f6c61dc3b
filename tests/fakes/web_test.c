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

typedef struct {
    HttpReply reply;
    GString *body;
} KeptReply;

static gboolean keep_data(HttpReply *reply, const char *data, size_t len)
{
    g_string_append_len(((KeptReply *)reply)->body, data, len);
    return TRUE;
}

static void placeholders_are_filled_in_a_pages_path_and_text(void **state)
{
    const char *yaml = "web: {'/notes{{home}}': 'in {{home}}'}\nsteps: [{shell: ls}]\n";
    g_autoptr(Scenario) scenario = scenario_parse("pages.yaml", yaml, strlen(yaml), NULL);
    g_autoptr(cJSON) places = cJSON_CreateObject();
    json_set_text(places, "home", "/h");
    g_autoptr(FakeWeb) web = fake_web_new(scenario, places);
    g_autoptr(HttpRequest) request = http_request_new("GET", "/notes/h");
    g_autoptr(GString) body = g_string_new(NULL);
    KeptReply kept = {{.head = ignore_head, .data = keep_data, .end = ignore_end}, body};
    HttpBackend *backend = fake_web_backend(web);
    backend->open(backend, request, &kept.reply);
    assert_string_equal(body->str, "in /h");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(encoded_text_is_found_in_every_part_of_a_request),
        cmocka_unit_test(a_stray_percent_sign_hides_nothing),
        cmocka_unit_test(placeholders_are_filled_in_a_pages_path_and_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
