#include "trace/index_trigrams.h"

#include "tests/unit.h"
#include "trace/event_text.h"

static gboolean passes(const char *text, const char *word)
{
    g_autoptr(GByteArray) filters = g_byte_array_new();
    trigrams_add_filter(filters, 7, text);
    g_autoptr(GArray) hashes = g_array_new(FALSE, FALSE, sizeof(guint32));
    trigrams_hash(hashes, word);
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(gint64));
    assert_false(trigrams_find((Slice){(char *)filters->data, filters->len - 1}, hashes, ids));
    assert_true(trigrams_find((Slice){(char *)filters->data, filters->len}, hashes, ids));
    return ids->len == 1 && g_array_index(ids, gint64, 0) == 7;
}

static void every_part_of_a_text_passes_and_other_words_do_not(void **state)
{
    const char *text = "Tidy the Überblick page, 語 by 語";
    glong len = g_utf8_strlen(text, -1);
    for (glong start = 0; start < len; start++) {
        for (glong end = start; end <= len; end++) {
            g_autofree char *part = g_utf8_substring(text, start, end);
            assert_true(passes(text, part));
        }
    }
    assert_false(passes(text, "marmalade"));
    assert_false(passes("Привет, как дела", "до свидания"));
}

static void the_filter_takes_for_one_all_the_cases_that_a_search_does(void **state)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (gunichar character = 1; character < 0x1f000; character++) {
        if (g_unichar_isprint(character) && g_unichar_type(character) != G_UNICODE_OTHER_LETTER &&
            g_unichar_type(character) != G_UNICODE_PRIVATE_USE)
            g_string_append_unichar(all, character);
    }
    int pairs = 0;
    for (const char *at = all->str; *at; at = g_utf8_next_char(at)) {
        g_autofree char *letter = g_utf8_substring(at, 0, 1);
        g_autofree char *word = g_strconcat(letter, letter, letter, "-", letter, letter, NULL);
        g_autoptr(GRegex) pattern = event_search_pattern(letter);
        g_autoptr(GMatchInfo) match = NULL;
        g_regex_match(pattern, g_utf8_next_char(at), 0, &match);
        for (; g_match_info_matches(match); g_match_info_next(match, NULL), pairs++) {
            g_autofree char *other = g_match_info_fetch(match, 0);
            g_autofree char *text = g_strconcat(other, other, other, "-", other, other, NULL);
            assert_true(passes(text, word));
        }
    }
    assert_true(pairs > 1300);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_part_of_a_text_passes_and_other_words_do_not),
        cmocka_unit_test(the_filter_takes_for_one_all_the_cases_that_a_search_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
