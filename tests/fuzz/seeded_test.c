/* Runs each fuzz target on its seeds, and on mutations of them that are the same in every run. */
#include "base/array.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit.h"

#define MUTATIONS 150
#define MAX_EDITS 3
#define MAX_SPAN 24

/* Bytes that mean something to one parser or another. */
static const char punctuation[] = "\"\\{}[]:,&*-\t\r\n 09\xc2\xff";

static void load_seeds(const char *path, GPtrArray *seeds)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    if (!folder) {
        char *text = NULL;
        gsize len = 0;
        assert_true(g_file_get_contents(path, &text, &len, NULL));
        g_ptr_array_add(seeds, g_bytes_new_take(text, len));
        return;
    }
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(folder));)
        g_ptr_array_add(entries, g_build_filename(path, name, NULL));
    g_ptr_array_sort(entries, array_compare_texts);
    ARRAY_EACH (const char, entry, entries)
        load_seeds(entry, seeds);
}

static void edit(GString *text, GRand *random)
{
    gssize at = g_rand_int_range(random, 0, (int)text->len);
    gssize span = g_rand_int_range(random, 1, (int)MIN(MAX_SPAN, text->len - at) + 1);
    switch (g_rand_int_range(random, 0, 5)) {
    case 0:
        text->str[at] = punctuation[g_rand_int(random) % sizeof punctuation];
        break;
    case 1:
        text->str[at] ^= 1 << g_rand_int_range(random, 0, 8);
        break;
    case 2:
        g_string_erase(text, at, span);
        break;
    case 3:
        g_string_insert_len(text, g_rand_int_range(random, 0, (int)text->len), text->str + at,
                            span);
        break;
    default:
        g_string_truncate(text, at);
    }
}

static GBytes *mutate(GBytes *seed, GRand *random)
{
    g_autoptr(GString) text =
        g_string_new_len(g_bytes_get_data(seed, NULL), (gssize)g_bytes_get_size(seed));
    for (int left = g_rand_int_range(random, 1, MAX_EDITS + 1); left && text->len; left--)
        edit(text, random);
    return g_bytes_new(text->str, text->len);
}

static void survives_its_seeds_and_their_mutations(void **state)
{
    const FuzzTarget *target = *state;
    g_autofree char *folder = g_build_filename("tests/fuzz/seeds", target->name, NULL);
    g_autoptr(GPtrArray) seeds = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    load_seeds(folder, seeds);
    assert_true(seeds->len > 0);
    g_autoptr(GBytes) nothing = g_bytes_new(NULL, 0);
    target->run(nothing);
    ARRAY_EACH (GBytes, seed, seeds)
        target->run(seed);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (guint i = 0; seeds->len && i < MUTATIONS; i++) {
        g_autoptr(GBytes) input = mutate(seeds->pdata[i % seeds->len], random);
        target->run(input);
    }
}

int main(void)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    int failures = 0;
    for (const FuzzTarget *target = fuzz_targets; target->name; target++) {
        const struct CMUnitTest tests[] = {{.name = target->name,
                                            .test_func = survives_its_seeds_and_their_mutations,
                                            .initial_state = (void *)target}};
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    }
    return failures;
}
