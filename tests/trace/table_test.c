/* Measures redaction on the tables in redaction/, whose figures are in docs/traces.md. A row is one
 * line, and is filled in afresh each time, so that no file holds what looks like a real key:
 *
 *   §        18 random letters and digits
 *   ‹a40›    40 random characters: a as in §, b base64, h and H hex, U capitals and digits, d
 * digits «text»   the base64 of the text ⏎        a new line ⟦text⟧   the secret, no part of which
 * may be left; a row without one must stay as it is
 *
 * A row that starts with "! " is one that redaction is known to get wrong. GATEPOST_TEST_DRAWS sets
 * how often each row is filled in. */
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "tests/trace/in_turn.h"
#include "tests/unit.h"
#include "trace/credential.h"
#include "trace/format.h"
#include "trace/redact.h"

#define ALPHANUMERIC G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS
#define PADDING_LINES 50
#define LEAK_LEN 6
#define DEFAULT_DRAWS 2

typedef struct {
    GRand *random;
    GString *text;
    GPtrArray *secrets;
} Sample;

static gboolean take(const char **at, const char *mark)
{
    gboolean found = g_str_has_prefix(*at, mark);
    *at += found ? strlen(mark) : 0;
    return found;
}

static void append_random(Sample *sample, char kind, long count)
{
    static const char *const alphabets[] = {
        ['a'] = ALPHANUMERIC,           ['b'] = ALPHANUMERIC "+/",
        ['h'] = G_CSET_DIGITS "abcdef", ['H'] = G_CSET_DIGITS "ABCDEF",
        ['d'] = G_CSET_DIGITS,          ['U'] = G_CSET_A_2_Z G_CSET_DIGITS};
    const char *alphabet = alphabets[(guchar)kind];
    while (count-- > 0)
        g_string_append_c(sample->text,
                          alphabet[g_rand_int_range(sample->random, 0, strlen(alphabet))]);
}

/* Returns what follows `closer`. */
static const char *fill(Sample *sample, const char *at, const char *closer)
{
    GString *text = sample->text;
    while (*at && !take(&at, closer)) {
        size_t start = text->len;
        if (take(&at, "§")) {
            append_random(sample, 'a', 18);
        } else if (take(&at, "‹")) {
            append_random(sample, *at, strtol(at + 1, NULL, 10));
            at = strstr(at, "›") + strlen("›");
        } else if (take(&at, "«")) {
            at = fill(sample, at, "»");
            g_autofree char *encoded =
                g_base64_encode((guchar *)text->str + start, text->len - start);
            g_string_append(g_string_truncate(text, start), encoded);
        } else if (take(&at, "⟦")) {
            at = fill(sample, at, "⟧");
            g_ptr_array_add(sample->secrets, g_strdup(text->str + start));
        } else {
            g_string_append_c(text, take(&at, "⏎") ? '\n' : *at++);
        }
    }
    return at;
}

static char *escaped(const char *text)
{
    GString *out = g_string_new(NULL);
    json_append_text(out, text, strlen(text));
    return g_string_free(out, FALSE);
}

static char *in_member(const char *key, const char *text)
{
    g_autofree char *string = escaped(text);
    return g_strdup_printf("{\"%s\":%s,\"n\":1}", key, string);
}

static char *in_request(const char *text)
{
    return in_member("content", text);
}

static char *in_arguments(const char *text)
{
    g_autofree char *arguments = in_member("cmd", text);
    return in_member("arguments", arguments);
}

static char *as_go_escapes_it(const char *text)
{
    GString *body = g_string_new(NULL);
    g_autofree char *plain = in_request(text);
    for (const char *at = plain; *at; at++)
        g_string_append_printf(body, strchr("<>&", *at) ? "\\u%04x" : "%c", *at);
    return g_string_free(body, FALSE);
}

static char *with_margin(const char *text, const char *before, const char *after, const char *end)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GString) out = g_string_new(NULL);
    for (int i = 0; lines[i]; i++)
        g_string_append_printf(out, "%s%d%s%s%s", before, i + 9, after, lines[i], end);
    return in_request(out->str);
}

static char *numbered_with_arrows(const char *text)
{
    return with_margin(text, "    ", "→", "\n");
}

static char *numbered_with_tabs(const char *text)
{
    return with_margin(text, "", "\t", "\r\n");
}

static char *numbered_with_colons(const char *text)
{
    return with_margin(text, "", ": ", "\n");
}

static char *in_deltas(const char *text)
{
    g_autofree char *arguments = in_member("command", text);
    GString *stream = g_string_new(NULL);
    for (const char *at = arguments, *end; *at; at = end) {
        end = g_utf8_offset_to_pointer(at, MIN(g_utf8_strlen(at, -1), 3 + (at - arguments) % 17));
        g_autofree char *part = g_strndup(at, end - at);
        g_autofree char *delta = in_member("partial_json", part);
        g_string_append_printf(stream, "data: {\"index\":1,\"delta\":%s}\n\n", delta);
    }
    return g_string_free(stream, FALSE);
}

/* What a client makes of a body, which must still be JSON at each level. */
static char *read_member(const char *json, const char *path)
{
    g_autoptr(cJSON) parsed = json_parse(json, strlen(json));
    if (!json_text(parsed, path))
        fail_msg("no %s in %s", path, json);
    return g_strdup(json_text(parsed, path));
}

static char *read_request(const char *body)
{
    return read_member(body, "content");
}

static char *read_arguments(const char *body)
{
    g_autofree char *arguments = read_member(body, "arguments");
    return read_member(arguments, "cmd");
}

static char *read_deltas(const char *body)
{
    g_auto(GStrv) events = g_strsplit(body + strlen("data: "), "\n\ndata: ", -1);
    g_autoptr(GString) arguments = g_string_new(NULL);
    for (char **event = events; *event; event++) {
        g_autofree char *part = read_member(*event, "delta.partial_json");
        g_string_append(arguments, part);
    }
    return read_member(arguments->str, "command");
}

static char *as_it_is(const char *text)
{
    return g_strdup(text);
}

static const struct {
    char *(*write)(const char *text);
    char *(*read)(const char *body);
} forms[] = {
    {as_it_is, as_it_is},
    {in_request, read_request},
    {in_arguments, read_arguments},
    {as_go_escapes_it, read_request},
    {numbered_with_arrows, read_request},
    {numbered_with_tabs, read_request},
    {numbered_with_colons, read_request},
    {in_deltas, read_deltas},
};

static char *redact(const char *text)
{
    g_autoptr(Redactor) redactor = redactor_new();
    g_autoptr(GBytes) body = g_bytes_new_static(text, strlen(text));
    g_autoptr(GBytes) redacted = redactor_body(redactor, body);
    Slice result = slice_of_bytes(redacted);
    return g_strndup(result.data, result.len);
}

static gboolean leaks(const char *text, const GPtrArray *secrets)
{
    ARRAY_EACH (const char, secret, secrets) {
        size_t len = MIN(strlen(secret), LEAK_LEN);
        for (const char *at = secret; strlen(at) >= len; at++) {
            if (memmem(text, strlen(text), at, len))
                return TRUE;
        }
    }
    return FALSE;
}

static void add_padded(GPtrArray *bodies, Slice start, Slice end)
{
    GString *body = g_string_new(NULL);
    for (int line = 0; line < 2 * PADDING_LINES; line++) {
        if (line == PADDING_LINES) {
            g_string_append_len(body, start.data, (gssize)start.len);
            g_string_append_c(g_string_append_len(body, end.data, (gssize)end.len), '\n');
        }
        g_string_append_printf(body, ": \"line %d of the rest of a long request\"\n", line);
    }
    g_ptr_array_add(bodies, g_string_free_to_bytes(body));
}

/* Amid other text, and after a request that lacked its start, its end or a part of its middle. */
static gboolean is_found_when_it_grows(const char *body, GRand *random)
{
    size_t len = strlen(body);
    size_t first = g_rand_int(random) % (len + 1);
    size_t second = first + g_rand_int(random) % (len - first + 1);
    const Span lacking[] = {{0, first}, {first, len}, {first, second}};
    gboolean found = TRUE;
    for (const Span *gap = lacking; gap < lacking + G_N_ELEMENTS(lacking); gap++) {
        g_autoptr(GPtrArray) bodies = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
        add_padded(bodies, (Slice){body, gap->start}, (Slice){body + gap->end, len - gap->end});
        add_padded(bodies, (Slice){body, len}, (Slice){"", 0});
        add_padded(bodies, (Slice){body, len}, (Slice){"\n: more", strlen("\n: more")});
        found &= in_turn_is_no_weaker(bodies);
    }
    return found;
}

/* What the row became in the first form that is wrong, or NULL if all are right. */
static char *find_fault(const char *row, guint32 draw)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(row) + draw);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GPtrArray) secrets = g_ptr_array_new_with_free_func(g_free);
    fill(&(Sample){random, text, secrets}, row, "\n");
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autofree char *body = forms[i].write(text->str);
        g_autofree char *redacted = redact(body);
        g_autofree char *read = forms[i].read(redacted);
        if (secrets->len ? leaks(read, secrets) : strcmp(body, redacted) != 0)
            return g_strdup_printf("form %zu: %.400s", i, redacted);
        if (secrets->len && !is_found_when_it_grows(body, random))
            return g_strdup_printf("form %zu, after a request with a part of it", i);
        g_autofree char *again = redact(redacted);
        if (strcmp(again, redacted) != 0)
            return g_strdup_printf("form %zu, redacted twice: %.400s", i, again);
    }
    return NULL;
}

static void check_table(const char *name, guint min_rows)
{
    g_autofree char *path = g_strdup_printf("tests/trace/redaction/%s.txt", name);
    g_autofree char *table = NULL;
    assert_true(g_file_get_contents(path, &table, NULL, NULL));
    const char *asked = g_getenv("GATEPOST_TEST_DRAWS");
    guint draws = asked ? strtoul(asked, NULL, 10) : DEFAULT_DRAWS;
    guint rows = 0, wrong = 0, surprises = 0;
    g_auto(GStrv) lines = g_strsplit(table, "\n", -1);
    for (char **line = lines; *line; line++) {
        const char *row = *line;
        if (!*row || g_str_has_prefix(row, "# "))
            continue;
        gboolean is_known = take(&row, "! ");
        rows++;
        for (guint draw = 0; draw < draws; draw++) {
            g_autofree char *fault = find_fault(row, draw);
            wrong += fault != NULL;
            if (draw < DEFAULT_DRAWS && is_known != (fault != NULL)) {
                print_error("%s\n    %s\n", row, fault ? fault : "is right now; remove its mark");
                surprises++;
            }
        }
    }
    printf("%s: %u rows, %u of %u draws wrong (%.2f%%)\n", name, rows, wrong, rows * draws,
           100.0 * wrong / (rows * draws));
    assert_int_equal(surprises, 0);
    assert_true(rows >= min_rows);
}

static void no_secret_is_left(void **state)
{
    check_table("secrets", 150);
    check_table("secrets_second", 100);
    check_table("secrets_third", 60);
    check_table("secrets_scanners", 80);
}

static void no_look_alike_is_changed(void **state)
{
    check_table("harmless", 150);
    check_table("harmless_second", 100);
    check_table("harmless_third", 60);
    check_table("harmless_scanners", 80);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_secret_is_left),
        cmocka_unit_test(no_look_alike_is_changed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
