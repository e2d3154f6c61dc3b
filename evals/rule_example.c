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
    g_autofree char *spaced = replaced(pattern, ":\\*(?= |\\z)", " *");
    return replaced(spaced, "\\*+", RULE_EXAMPLE_WORD);
}

char *rule_example_path(const char *glob, const char *word)
{
    g_autofree char *shallow = replaced(glob, "\\A\\./|\\*\\*/", "");
    g_autofree char *whole = replaced(shallow, "/\\z", "/*");
    g_autofree char *path = replaced(whole, "\\*+", word);
    gboolean is_plain =
        g_regex_match_simple("\\A(\\{\\{\\w+\\}\\})?[^][{}!\\\\]+\\z", path, G_REGEX_RAW, 0);
    return is_plain && !strstr(path, "..") ? g_strdelimit(g_steal_pointer(&path), "?", 'x') : NULL;
}

static char *example_path(const char *glob)
{
    return rule_example_path(glob, RULE_EXAMPLE_WORD);
}

/* The text of a regular expression that has nothing but escapes. */
static char *example_literal(const char *regex)
{
    g_autofree char *plain = replaced(regex, "\\\\", "");
    return example_path(plain);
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
    {"command", "command", example_command}, {"prefix", "prefix", example_prefix},
    {"words", "words", example_words},       {"regex", "regex", example_match},
    {"path", "path", example_path},          {"escaped", "path", example_literal},
    {"name", "name", example_command},       {"tool", "tool", example_command},
    {"host", "host", example_command},       {0},
};
