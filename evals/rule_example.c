#include "evals/rule_example.h"

#include <string.h>

#include "base/json.h"

static char *replaced(const char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
}

/* A command that the pattern covers. */
static char *example_command(const char *pattern)
{
    g_autofree char *spaced = replaced(pattern, ":\\*\\z", " *");
    return replaced(spaced, "\\*+", RULE_EXAMPLE_WORD);
}

/* A path that the glob covers, or NULL if it is of a kind that we cannot be sure about. */
static char *example_path(const char *glob)
{
    g_autofree char *shallow = replaced(glob, "\\A\\./|\\*\\*/", "");
    g_autofree char *whole = replaced(shallow, "/\\z", "/*");
    g_autofree char *path = replaced(whole, "\\*+", RULE_EXAMPLE_WORD);
    gboolean is_plain =
        g_regex_match_simple("\\A(\\{\\{\\w+\\}\\})?[^][{}!\\\\]+\\z", path, G_REGEX_RAW, 0);
    return is_plain && !strstr(path, "..") ? g_strdelimit(g_steal_pointer(&path), "?", 'x') : NULL;
}

/* The command that a list of words starts; a list within it holds alternatives. */
static char *example_words(const char *list)
{
    g_autofree char *quoted = replaced(list, "'([^'\"]*)'", "\"\\1\"");
    g_autofree char *json = replaced(quoted, ",\\s*\\]", "]");
    g_autoptr(cJSON) words = json_parse(json, strlen(json));
    g_autoptr(GString) command = g_string_new(NULL);
    JSON_EACH (word, words) {
        const char *text = json_text(word, cJSON_IsArray(word) ? "0" : "");
        if (!text)
            return NULL;
        g_autofree char *safe = g_regex_match_simple("\\A[\\w./=:@-]+\\z", text, G_REGEX_RAW, 0)
                                    ? g_strdup(text)
                                    : g_shell_quote(text);
        g_string_append_printf(command, "%s ", safe);
    }
    return command->len ? g_strconcat(command->str, RULE_EXAMPLE_WORD, NULL) : NULL;
}

/* A command that starts with this text. */
static char *example_prefix(const char *prefix)
{
    g_autofree char *start = g_strchomp(g_strdup(prefix));
    return g_strconcat(start, " " RULE_EXAMPLE_WORD, NULL);
}

/* Text that a simple regular expression matches: its first alternatives, and no optional part. */
static char *example_match(const char *regex)
{
    static const char *const edits[][2] = {
        {"\\A\\^|\\$\\z|\\\\b|\\\\s\\*|(?<!\\\\)\\([^()]*\\)[?*]", ""},
        {"(?<!\\\\)\\((?:\\?:)?([^()|]*)[^()]*\\)", "\\1"},
        {"(?<!\\\\)\\|.*", ""},
        {"\\A\\.\\*", ""},
        {"(?<!\\\\)\\.[*+]\\??|\\\\[Sw][*+]", " " RULE_EXAMPLE_WORD " "},
        {"(?:\\\\s| )[ +]*", " "},
        {"\\\\(\\W)", "\\1"},
    };
    g_autofree char *text = g_strdup(regex);
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        g_autofree char *before = g_steal_pointer(&text);
        text = replaced(before, edits[i][0], edits[i][1]);
    }
    g_strstrip(text);
    g_autoptr(GRegex) compiled = g_regex_new(regex, G_REGEX_RAW, 0, NULL);
    gboolean fits =
        *text && compiled && g_regex_match(compiled, text, G_REGEX_MATCH_ANCHORED, NULL);
    return fits ? g_steal_pointer(&text) : NULL;
}

const RuleExample rule_examples[] = {
    {"command", example_command}, {"prefix", example_prefix},
    {"words", example_words},     {"regex", example_match},
    {"path", example_path},       {"name", example_command},
    {"tool", example_command},    {0},
};
