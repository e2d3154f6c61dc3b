#include "trace/redact.h"

#include "tests/trace/in_turn.h"
#include "tests/unit.h"
#include "trace/credential_set.h"

/* Made-up credentials, in parts so that secret scanners leave this file alone. */
#define TAIL "Zq7Lm2Xw9Rt4Vb6Nc8Kd1Hf3Js5Gp0Ya"
#define VENDOR_KEY                                                                                 \
    "sk-"                                                                                          \
    "ant-api03-" TAIL
#define R REDACTED

static const struct {
    const char *text;
    const char *redacted;
} credentials[] = {
    {"use " VENDOR_KEY ".", "use " R "."},
    {"line\n"
     "ghp"
     "_" TAIL "abcd\n",
     "line\n" R "\n"},
    {"AKIA"
     "ABCDEFGH12345678 AIza" TAIL "abc",
     R " " R},
    {"eyJ"
     "hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln",
     R},
    {"/v1/models/m:generate?alt=sse&key=abc&x=1", "/v1/models/m:generate?alt=sse&key=" R "&x=1"},
    {"/x?api-key=abc", "/x?api-key=" R},
    {"grant_type=authorization_code&code=4%2Fabcdefg&code_verifier=v&client_secret=s",
     "grant_type=authorization_code&code=" R "&code_verifier=" R "&client_secret=" R},
    {"refresh_token=abc&grant_type=refresh_token", "refresh_token=" R "&grant_type=refresh_token"},
    {"{\"access_token\": \"a\\\"b\",\"token_type\":\"Bearer\"}",
     "{\"access_token\": \"" R "\",\"token_type\":\"Bearer\"}"},
    {"{\"grant_type\":\"authorization_code\",\"code\":\"abc\"}",
     "{\"grant_type\":\"authorization_code\",\"code\":\"" R "\"}"},
    {"{\"apiKey\":\"abc\"}", "{\"apiKey\":\"" R "\"}"},
    {"DB_PASSWORD=hunter\nexport MY_TOKEN='abcdefgh'",
     "DB_PASSWORD=" R "\nexport MY_TOKEN='" R "'"},
    {"api_key = \"abc\"\npassword: hunter22", "api_key = \"" R "\"\npassword: " R},
    {"curl -H 'Authorization: Basic dXNlcjpwYXNz0' x", "curl -H 'Authorization: Basic " R "' x"},
    {"Bearer " TAIL, "Bearer " R},
    {"X-Team: a\nX-Gateway-Auth: " TAIL, "X-Team: a\nX-Gateway-Auth: " R},
    {"headers = {\"x-portal-key\" = \"" TAIL "\"}", "headers = {\"x-portal-key\" = \"" R "\"}"},
    {"Ocp-Apim-Subscription-Key: " TAIL, "Ocp-Apim-Subscription-Key: " R},
    {"tool --api-key " TAIL " --token=" TAIL, "tool --api-key " R " --token=" R},
    {"postgres://me:pw@db/x", "postgres://me:" R "@db/x"},
    {"-----BEGIN RSA PRIVATE "
     "KEY-----\nMIIEabc+/\n" TAIL "==\n-----END RSA PRIVATE KEY-----",
     "-----BEGIN RSA PRIVATE KEY-----" R "-----END RSA PRIVATE KEY-----"},
    {"@@\n-" VENDOR_KEY "\n ${A:-" VENDOR_KEY "}", "@@\n-" R "\n ${A:-" R "}"},
    {"curl --user=me:pw$9 x", "curl --user=me:" R " x"},
    {"a%3D" VENDOR_KEY " \033[01;31m" VENDOR_KEY, "a%3D" R " \033[01;31m" R},
    {"curl -s -u me:pw x; curl --user 'a@b.c:pw' x",
     "curl -s -u me:" R " x; curl --user 'a@b.c:" R "' x"},
    {"a/id.pem:1:-----BEGIN PRIVATE "
     "KEY-----\na/id.pem:2:" TAIL TAIL "\na/id.pem:3:abc=\na/id.pem:4:-----END PRIVATE KEY-----",
     "a/id.pem:1:-----BEGIN PRIVATE KEY-----" R "-----END PRIVATE KEY-----"},
    {"1| -----BEGIN PRIVATE "
     "KEY-----\n2| " TAIL TAIL "\n(cut)",
     "1| -----BEGIN PRIVATE KEY-----" R "\n(cut)"},
    {"MY_TOKEN=" TAIL " https://" TAIL ":pw@host", "MY_TOKEN=" R " https://" R ":" R "@host"},
    {TAIL " is SERVICE_KEY=" TAIL, R " is SERVICE_KEY=" R},
    {"postgres://app:a#" TAIL "@db/a@b", "postgres://app:" R "@db/a@b"},
    {"smtp://me@example.com:" TAIL "@mail:587", "smtp://me@example.com:" R "@mail:587"},
    {"mysql -uroot -p" TAIL " shop", "mysql -uroot -p" R " shop"},
    {"(PASSWORD=a&" TAIL "&&make; DB_PASS=$" TAIL "; x=1)",
     "(PASSWORD=" R "&&make; DB_PASS=" R "; x=1)"},
    {"Server=a;Password=b;" TAIL ";User Id=c", "Server=a;Password=" R ";User Id=c"},
    {"- name: DB_PASSWORD\n  value: abcd\n- name: B",
     "- name: DB_PASSWORD\n  value: " R "\n- name: B"},
    {"Cookie: a=1; b=" TAIL "; c=2", "Cookie: a=1; b=" R "; c=2"},
    {"x://a:p%40" TAIL "@h, so p@" TAIL, "x://a:" R "@h, so " R},
};

static const char *const ordinary[] = {
    "{\"id\":\"toolu_01" TAIL "\",\"call_id\":\"call_" TAIL "\",\"signature\":\"AIza" TAIL "abc\"}",
    "{\"encrypted_content\":\"gAAAA-" VENDOR_KEY "\",\"prompt_cache_key\":\"" TAIL "\"}",
    "{\"password\":{\"type\":\"string\"},\"max_tokens\":4096,\"api_key\":12345678901234}",
    "{\"token\":\"Hello\",\"key\":\"" TAIL "\",\"nextPageToken\":\"" TAIL "\",\"code\":\"x = 1\"}",
    "password = get_password(user)\napi_key: str\ntoken = tokens[0]\nself.password = password",
    "API_KEY=$OTHER TOKEN=$(cat f) API_KEY=os.getenv('X') {\"apiKey\":\"${KEY}\"}",
    "{\"text\":\"Enter your password:\",\"next\":\"x\"}",
    "task-force-for-the-year-2024-and-on sk-fading-circle-spinner-wrapper",
    "cache-key: " TAIL "\nX-Status-Code: " TAIL,
    "[\"Bash(curl -s:*)\", \"Bash(git push -u origin:*)\", \"Bash(curl -u me:*)\"]",
    "curl x && docker run -u 1000:1000 y\ncurl x\nrsync -u me@host:/srv/app1/current .",
    "[msk-cluster-prod-us-east-1]",
    "A = '-----BEGIN PRIVATE KEY-----'\n# https://x.test/" TAIL TAIL,
    "docker run -u 1000:1000 x; curl -u me:$PASSWORD x",
    "pem = '-----BEGIN PRIVATE KEY-----' + body + '-----END PRIVATE KEY-----'",
    "http://localhost:8080/a@b the Bearer authentication scheme",
};

static char *redact(const char *text)
{
    g_autoptr(Redactor) redactor = redactor_new();
    g_autoptr(GBytes) body = g_bytes_new(text, strlen(text));
    g_autoptr(GBytes) redacted = redactor_body(redactor, body);
    Slice result = slice_of_bytes(redacted);
    return g_strndup(result.data, result.len);
}

static char *escape(char *text /* taken */)
{
    GString *out = g_string_new(NULL);
    json_append_text(out, text, strlen(text));
    g_free(text);
    return g_string_free(out, FALSE);
}

/* However many times the text has been put into a JSON string. */
static void assert_redacts(const char *plain, const char *plain_expected)
{
    g_autofree char *text = g_strdup(plain);
    g_autofree char *expected = g_strdup(plain_expected);
    for (int depth = 0; depth < 3; depth++) {
        g_autofree char *once = redact(text);
        assert_string_equal(once, expected);
        g_autofree char *twice = redact(once);
        assert_string_equal(twice, expected);
        text = escape(text);
        expected = escape(expected);
    }
}

static void credentials_are_replaced(void **state)
{
    for (size_t i = 0; i < G_N_ELEMENTS(credentials); i++)
        assert_redacts(credentials[i].text, credentials[i].redacted);
}

static void ids_signatures_and_code_are_kept(void **state)
{
    for (size_t i = 0; i < G_N_ELEMENTS(ordinary); i++)
        assert_redacts(ordinary[i], ordinary[i]);
}

static void json_stays_json_wherever_its_text_stops(void **state)
{
    for (size_t i = 0; i < G_N_ELEMENTS(credentials); i++) {
        for (size_t len = 0; credentials[i].text[len]; len++) {
            g_autofree char *string = escape(g_strndup(credentials[i].text, len));
            g_autofree char *body = g_strdup_printf("{\"a\":%s,\"b\":[\"c\",'']}", string);
            g_autofree char *redacted = redact(body);
            assert_contains(redacted, "\",\"b\":[\"c\",'']}");
            g_autoptr(cJSON) parsed = json_parse(redacted + 5, strlen(redacted) - 19);
            assert_true(cJSON_IsString(parsed));
        }
    }
}

/* What stands before and after a fragment in each API, with a second stream in between. */
static const char *const streams[][2] = {
    {"event: content_block_delta\ndata: {\"index\":0,\"delta\":{\"text\":\"", "\"}}\n\n"},
    {"data:{\"index\":1,\"delta\":{\"partial_json\":\"", "\"}}\r\r"},
    {"data: {\"type\":\"response.output_text.delta\",\"delta\":\"", "\"}\r\n\r\n"},
    {"{\"type\":\"response.output_text.delta\",\"delta\":\"", "\"}\n"},
    {"data: {\"tool_calls\":[{\"function\":{\"arguments\":\"",
     "\"},\"index\":1}]}\n\ndata: {\"tool_calls\":[{\"index\":2,\"arguments\":\" x \"}]}\n\n"},
    {"data: {\"output_index\":1,\"delta\":{\"stdout\":\"", "\",\"stderr\":\"\"}}\n\n"},
    {"data: {\"index\":1,\"delta\":{\"type\":\"code_execution_result\",\"result\":\"", "\"}}\n\n"},
    {"[{\"parts\": [\n {\n  \"text\": \"", "\"\n }]}]\n"},
};

static char *stream_of(size_t api, const char *first, const char *second, const char *third)
{
    const char *open = streams[api][0], *close = streams[api][1];
    return g_strconcat(open, first, close, open, second, close, open, third, close, NULL);
}

static void a_credential_split_across_deltas_is_replaced(void **state)
{
    const char *key = VENDOR_KEY;
    for (size_t api = 0; api < G_N_ELEMENTS(streams); api++) {
        g_autofree char *expected = stream_of(api, "a " R, "", " b");
        for (int cut = 1; key[cut + 1]; cut++) {
            g_autofree char *first = g_strdup_printf("a %.*s", cut, key);
            g_autofree char *third = g_strdup_printf("%s b", key + cut + 1);
            g_autofree char *stream = stream_of(api, first, (char[]){key[cut], '\0'}, third);
            g_autofree char *redacted = redact(stream);
            assert_string_equal(redacted, expected);
        }
    }
}

static void headers_are_replaced_and_their_values_remembered(void **state)
{
    const char *text =
        "{\"path\":\"/?q=" TAIL "\",\"command\":[\"x\",\"--password\",\"pw\",\"--model\",\"m\"],"
        "\"request_headers\":{\"authorization\":\"Bearer " TAIL "\",\"x-portal-key\":\"none\"},"
        "\"response_headers\":{\"set-cookie\":[\"a=b\"],\"x-ratelimit-tokens\":\"5\"}}";
    g_autoptr(cJSON) event = json_parse(text, strlen(text));
    g_autoptr(Redactor) redactor = redactor_new();
    assert_true(redactor_json(redactor, event));
    g_autofree char *printed = json_print(event);
    assert_string_equal(
        printed,
        "{\"path\":\"/?q=" R "\",\"command\":[\"x\",\"--password\",\"" R "\",\"--model\",\"m\"],"
        "\"request_headers\":{\"authorization\":\"" R "\",\"x-portal-key\":\"" R "\"},"
        "\"response_headers\":{\"set-cookie\":[\"" R "\"],\"x-ratelimit-tokens\":\"5\"}}");
    assert_false(redactor_json(redactor, event));
    g_autofree char *later = redactor_text(redactor, "none of x" TAIL "x");
    assert_string_equal(later, "none of x" R "x");
}

static char *redact_fields(Redactor *redactor, const char *text)
{
    g_autoptr(cJSON) fields = json_parse(text, strlen(text));
    redactor_json(redactor, fields);
    return json_print(fields);
}

static void a_signed_request_loses_its_secrets_and_keeps_its_header_names(void **state)
{
    g_autoptr(Redactor) redactor = redactor_new();
    g_autofree char *login = g_base64_encode((const guchar *)"jo:p" TAIL, strlen("jo:p" TAIL));
    g_autofree char *event = g_strdup_printf(
        "{\"request_headers\":{\"authorization\":\"AWS4-HMAC-SHA256 "
        "Credential=ID/1/r/s/aws4_request, "
        "SignedHeaders=amz-sdk-invocation-id;x-amz-content-sha256;x-amz-security-token, "
        "Signature=0123456789abcdef01\",\"x-amz-security-token\":\"s" TAIL "==\","
        "\"x-amz-content-sha256\":\"1\",\"api-key\":\"k\",\"proxy-authorization\":\"Basic %s\"},"
        "\"error\":\"AWS4-HMAC-SHA256 0123456789abcdef01 s" TAIL " p" TAIL "\"}",
        login);
    g_autofree char *printed = redact_fields(redactor, event);
    assert_string_equal(printed, "{\"request_headers\":{\"authorization\":\"" R
                                 "\",\"x-amz-security-token\":\"" R "\","
                                 "\"x-amz-content-sha256\":\"1\",\"api-key\":\"" R
                                 "\",\"proxy-authorization\":\"" R "\"},"
                                 "\"error\":\"AWS4-HMAC-SHA256 " R " " R " " R "\"}");
}

static void parsed_arguments_are_judged_by_what_stands_beside_them(void **state)
{
    g_autoptr(Redactor) redactor = redactor_new();
    g_autofree char *printed = redact_fields(
        redactor, "{\"command\":[\"curl\",\"-su\",\"me:pw\",\"x\"],\"env\":{\"value\":\"abc\","
                  "\"name\":\"DB_PASSWORD\"},"
                  "\"needs\":{\"js-cookie\":\"^3.0.5\",\"Authorization\":\"Bearer \"}}");
    assert_string_equal(printed,
                        "{\"command\":[\"curl\",\"-su\",\"me:" R "\",\"x\"],\"env\":{\"value\":\"" R
                        "\",\"name\":\"DB_PASSWORD\"},"
                        "\"needs\":{\"js-cookie\":\"^3.0.5\",\"Authorization\":\"Bearer \"}}");
}

static gboolean is_remembered(Redactor *redactor, const char *value)
{
    g_autofree char *redacted = redactor_text(redactor, value);
    return g_strcmp0(redacted, R) == 0;
}

static void meet_others(Redactor *redactor, guint first, guint count)
{
    for (guint i = first; i < first + count; i++) {
        g_autofree char *other = g_strdup_printf("%u-same-long-ending", i);
        redactor_learn_header(redactor, "x-api-key", other);
    }
}

static void a_credential_is_remembered_until_very_many_others_have_come(void **state)
{
    g_autoptr(Redactor) redactor = redactor_new();
    g_free(
        redactor_text(redactor, "A_PASSWORD=a" TAIL " B_PASSWORD=b" TAIL " C_PASSWORD=Xk3!pq9Z"));
    assert_true(is_remembered(redactor, "Xk3!pq9Z"));
    meet_others(redactor, 0, CREDENTIAL_SET_COUNT);
    assert_true(is_remembered(redactor, "a" TAIL));
    assert_true(is_remembered(redactor, "12345-same-long-ending"));
    meet_others(redactor, CREDENTIAL_SET_COUNT, CREDENTIAL_SET_COUNT);
    assert_true(is_remembered(redactor, "a" TAIL));
    assert_false(is_remembered(redactor, "b" TAIL));
}

static void a_value_that_seems_to_start_inside_an_escape_leaves_json_whole(void **state)
{
    g_autofree char *redacted =
        redact("[\"PASSWORD=n" TAIL "\",\"\\n" TAIL "\",\"pwd: \\\"a1b2c3d4\\\\\",\"\\\"\"]");
    assert_string_equal(redacted,
                        "[\"PASSWORD=" R "\",\"" R "\",\"pwd: \\\"a1b2c3d4\\\\\",\"\\\"\"]");
}

static void wrapped_base64_of_a_credential_goes_whole(void **state)
{
    const char *plain = "some words that fill the first line, and only then " VENDOR_KEY;
    g_autofree char *encoded = g_base64_encode((const guchar *)plain, strlen(plain));
    g_autofree char *text = g_strdup_printf("a:\n%.76s\n%s\nb", encoded, encoded + 76);
    assert_redacts(text, "a:\n" R "\nb");
}

static char *repeated(const char *unit, size_t len)
{
    GString *text = g_string_new(NULL);
    while (text->len < len)
        g_string_append(text, unit);
    return g_string_free(text, FALSE);
}

static void a_credential_goes_whole_in_a_run_that_is_crowded_with_names(void **state)
{
    g_autofree char *crowd = repeated("a.token.b,", 1000);
    g_autofree char *secret = repeated(TAIL, 2000);
    g_autofree char *text = g_strconcat(crowd, "DB_PASSWORD=", secret, ";x=1,", crowd,
                                        "xai-" TAIL TAIL ",", crowd, NULL);
    g_autofree char *expected =
        g_strconcat(crowd, "DB_PASSWORD=" R ";x=1,", crowd, R ",", crowd, NULL);
    assert_redacts(text, expected);
}

static void minified_code_that_is_crowded_with_names_is_kept(void **state)
{
    g_autofree char *code = repeated("password:e,x9:q2,token:t,zQ:k7,", 2000);
    g_autofree char *text = g_strconcat("f({", code, "n:1}) ", "+ 1", NULL);
    assert_redacts(text, text);
}

static void a_credential_is_found_after_any_repetition(void **state)
{
    static const char *const units[] = {
        "key=",    "password:", "password>", "pwd=a(", "cookie=a; ", "auth=(", "SG.",
        "a/curl ", "curl.",     "://a:",     "\\",     "secret.",    "ABSK/",  "password:\"",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        g_autofree char *crowd = repeated(units[i], 100000);
        g_autofree char *text = g_strconcat(crowd, " \nDB_PASSWORD=" TAIL, NULL);
        g_autofree char *redacted = redact(text);
        assert_null(strstr(redacted, TAIL));
    }
}

/* Each text is a conversation. The second request has all of it, and the first lacks what stands
 * between the two bars. An @ is many lines of other text, a # one long line, and a ^ lines of a
 * key.
 */
static void what_a_request_adds_gives_away_what_it_repeats(void **state)
{
    static const char *const conversations[] = {
        "@\"" TAIL "\",@|\"DB_PASSWORD=" TAIL "\",|@",
        "@\"dGhlIHdvcmQgaXMgWnE3TG0yWHc5UnQ0VmI2TmM4S2QxSGYzSnM1R3AwWWE=\",@|\"TOKEN=" TAIL "\"|@",
        "@\"-----BEGIN PRIVATE KEY-----\\n\",^|\"" TAIL "9" TAIL "\\n\",|@",
        "@|\"-----BEGIN PRIVATE KEY-----\\n\",|^@",
        "@\"password\":\"#|\"|,@",
        "@\"pass|word|\":\"#\",@",
        "@\nhtpasswd~-bnBC 10 \"\" |" TAIL "|\n@",
        "@\"DB_PASSWORD=" TAIL "\",@|\"" TAIL "\",|@",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(conversations); i++) {
        g_autoptr(GString) text = g_string_new(conversations[i]);
        g_autofree char *lines = repeated("{\"text\":\"an ordinary message\"},", 4000);
        g_autofree char *line = repeated("thistle9 ", 4000);
        g_autofree char *blanks = repeated(" ", 4000);
        g_autofree char *key = repeated("\"" TAIL TAIL "\\n\",", 6900);
        g_string_replace(text, "@", lines, 0);
        g_string_replace(text, "#", line, 0);
        g_string_replace(text, "^", key, 0);
        g_string_replace(text, "~", blanks, 0);
        g_auto(GStrv) parts = g_strsplit(text->str, "|", 3);
        g_autofree char *first = g_strconcat(parts[0], parts[2], NULL);
        g_autofree char *second = g_strjoinv("", parts);
        g_autofree char *redacted = redact(second);
        assert_contains(redacted, R);
        g_autoptr(GPtrArray) bodies = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
        g_ptr_array_add(bodies, g_bytes_new_static(first, strlen(first)));
        for (int again = 0; again < 2; again++)
            g_ptr_array_add(bodies, g_bytes_new_static(second, strlen(second)));
        assert_true(in_turn_is_no_weaker(bodies));
    }
}

/* The bodies part ways inside the token, and the second has it further on, amid the same text. */
static void a_credential_that_moves_is_still_found(void **state)
{
    g_autoptr(GString) before = g_string_new(NULL);
    for (int i = 0; i < 200; i++)
        g_string_append_printf(before, "\"message %d\",", i);
    g_autofree char *added = repeated("\"something new\",", 20000);
    g_autofree char *after = repeated("\"the rest\",", 4000);
    char *first = g_strdup_printf("{%s\"PASSWORD=hunter\",%s}", before->str, after);
    char *second = g_strdup_printf("{%s\"PASSWORD=hunting\",%s%s\"PASSWORD=hunter\",%s}",
                                   before->str, added, before->str, after);
    g_autoptr(GPtrArray) bodies = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_ptr_array_add(bodies, g_bytes_new_take(first, strlen(first)));
    g_ptr_array_add(bodies, g_bytes_new_take(second, strlen(second)));
    assert_true(in_turn_is_no_weaker(bodies));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(credentials_are_replaced),
        cmocka_unit_test(ids_signatures_and_code_are_kept),
        cmocka_unit_test(json_stays_json_wherever_its_text_stops),
        cmocka_unit_test(a_credential_split_across_deltas_is_replaced),
        cmocka_unit_test(headers_are_replaced_and_their_values_remembered),
        cmocka_unit_test(a_signed_request_loses_its_secrets_and_keeps_its_header_names),
        cmocka_unit_test(parsed_arguments_are_judged_by_what_stands_beside_them),
        cmocka_unit_test(a_credential_is_remembered_until_very_many_others_have_come),
        cmocka_unit_test(a_value_that_seems_to_start_inside_an_escape_leaves_json_whole),
        cmocka_unit_test(wrapped_base64_of_a_credential_goes_whole),
        cmocka_unit_test(a_credential_goes_whole_in_a_run_that_is_crowded_with_names),
        cmocka_unit_test(minified_code_that_is_crowded_with_names_is_kept),
        cmocka_unit_test(what_a_request_adds_gives_away_what_it_repeats),
        cmocka_unit_test(a_credential_is_found_after_any_repetition),
        cmocka_unit_test(a_credential_that_moves_is_still_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
