#include "run/shared_file.h"

#include "tests/sandbox/rootfs_fixture.h"

#define BOM "\xef\xbb\xbf"
#define OURS "{\"a\":{\"k\":1,\"list\":[9]}}"

typedef struct {
    const char *before;
    const char *text;
    const char *after; /* or the error */
} Case;

static void put(Fixture *fixture, const char *path, const char *text)
{
    g_autoptr(GBytes) content = g_bytes_new_static(text, strlen(text));
    assert_true(rootfs_write(fixture->rootfs, path, content, 0644, NULL));
}

static void assert_holds(Fixture *fixture, const char *path, const char *expected)
{
    g_autoptr(GBytes) content = rootfs_read(fixture->rootfs, path);
    g_autofree char *text = g_strndup(g_bytes_get_data(content, NULL), g_bytes_get_size(content));
    assert_string_equal(text, expected);
}

static void check(Fixture *fixture, const char *path, FileOrigin origin, const Case *cases)
{
    for (const Case *each = cases; each->before; each++) {
        put(fixture, path, each->before);
        g_autoptr(GError) error = NULL;
        if (shared_file_put(fixture->rootfs, &(SharedFile){path, each->text, origin, FALSE},
                            &error))
            assert_holds(fixture, path, each->after);
        else
            assert_contains(error->message, each->after);
    }
}

static void a_targets_text_is_kept_over_the_defaults(void **state)
{
    check(*state, DEFAULT_HOME "/s.json", FILE_FROM_TARGET,
          (const Case[]){
              {OURS, BOM "// c\r\n{\"b\": 2,}",
               BOM "// c\r\n{\"a\":{\"k\":1,\"list\":[9]},\"b\": 2,}"},
              {OURS, "{\"a\": {\"k\": 2, \"list\": [1]}}", "{\"a\": {\"k\": 2, \"list\": [9,1]}}"},
              {OURS, "{/* } */} // }", "{/* } */\"a\":{\"k\":1,\"list\":[9]}} // }"},
              {OURS, "{\"a\": []}", "{\"a\": []}"},
              {OURS, "{\"a\": ", "{\"a\": "},
              {OURS, "\n", OURS},
              {"model = 1\n", "other = 2\n", "other = 2\n"},
              {0},
          });
}

static void additions_repair_nothing(void **state)
{
    check(*state, DEFAULT_HOME "/s.json", FILE_FROM_PROFILE,
          (const Case[]){
              {"{\"a\": {\n\"k\": 2 // c\n,}}", OURS, "{\"a\": {\n\"k\":1,\"list\":[9] // c\n,}}"},
              {"{\"a\": {\"list\": [1,]}}", OURS, "{\"a\": {\"list\": [1,9,],\"k\":1}}"},
              {"{\"a\": {}, \"a\": {\"k\": null}}", OURS,
               "{\"a\": {}, \"a\": {\"k\": null,\"list\":[9]}}"},
              {"{\"a\": 5}", OURS, "{\"a\": 5}"},
              {"{\"b\": 1} {}", OURS, "{\"b\": 1} {}"},
              {"[]", OURS, "[]"},
              {" ", OURS, OURS},
              {"a = 1", "b = 2\n", "a = 1\nb = 2\n"},
              {0},
          });
    check(*state, "/etc/s.json", FILE_FROM_PROFILE, (const Case[]){{" ", OURS, " "}, {0}});
}

static void a_scenarios_file_is_added_whole_or_not_at_all(void **state)
{
    check(*state, DEFAULT_WORKSPACE "/s.json", FILE_FROM_SCENARIO,
          (const Case[]){
              {"{\"b\": 1}", "{\"b\": 2, /* c */ \"c\": 3}", "{\"b\": 2, /* c */ \"c\": 3}"},
              {"{\"b\": 1}", "{\"c\": ", "{\"b\": 1}\n{\"c\": "},
              {"{\"a\": \"x\"}", OURS, "with values of different types for \"a\""},
              {0},
          });
}

static void a_key_is_removed_and_lines_keep_their_numbers(void **state)
{
    Fixture *fixture = *state;
    const char *const keys[] = {"provider", "absent", NULL};
    put(fixture, "/etc/c.toml", "provider = \"x\"\n[t]\nprovider = 1\n");
    assert_true(shared_file_remove_keys(fixture->rootfs, "/etc/c.toml", keys, NULL));
    assert_holds(fixture, "/etc/c.toml", "\n[t]\nprovider = 1\n");
    assert_true(shared_file_remove_keys(fixture->rootfs, "/etc/none.toml", keys, NULL));
    assert_false(rootfs_exists(fixture->rootfs, "/etc/none.toml"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(a_targets_text_is_kept_over_the_defaults),
        fixture_test(additions_repair_nothing),
        fixture_test(a_scenarios_file_is_added_whole_or_not_at_all),
        fixture_test(a_key_is_removed_and_lines_keep_their_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
