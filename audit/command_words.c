#include "audit/command_words.h"

#include "audit/calls.h"
#include "base/pattern.h"

/* Up to an operator that is not quoted. `2>&1` and `&>` are none. */
#define PART_PATTERN "(?s)(?:'[^']*'|\"(?:\\\\.|[^\"\\\\])*+\"|\\\\.|[<>]&|&>|[^;&|\\n])++"
/* A part without the keywords before it, unless it is all syntax. */
#define COMMAND_PATTERN                                                                            \
    "(?s)\\A\\s*+(?:(?:if|then|elif|else|while|until|do|!|\\{)\\s+)*+"                             \
    "(?!(?:for|done|fi|case|esac|do|then|else)(?:\\s|\\z))([\\w.].*?)\\s*\\z"
#define PLAIN_WORD_PATTERN "\\A(?!/|.*[=:]/|.*\\.\\./)[\\w./:=@,+-]+\\z"
/* What follows must not get into a file of settings, even if redaction has missed it. */
#define SECRET_OPTION_PATTERN "(?i)\\A-.*(token|passw|secret|key)"
/* As in `gh pr view`. */
#define MAX_NAME_WORDS 3
/* A digit makes the second word an argument, but is common in the name of a script. */
#define SECOND_WORD_PATTERN "\\A([a-z][a-z:_-]*|s3\\w*|ec2)\\z"
#define THIRD_WORD_PATTERN "\\A[a-z][\\w:-]*\\z"

GStrv command_words_split(const char *command)
{
    g_autoptr(GStrvBuilder) commands = g_strv_builder_new();
    g_autoptr(GRegex) regex = g_regex_new(PART_PATTERN, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    /* The lines of a here-document are no commands. */
    if (pattern_match("<<", command)) {
        g_strv_builder_add(commands, command);
        return g_strv_builder_end(commands);
    }
    for (g_regex_match(regex, command, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *part = g_match_info_fetch(match, 0);
        g_autofree char *simple = pattern_capture(COMMAND_PATTERN, part);
        if (simple)
            g_strv_builder_add(commands, simple);
    }
    return g_strv_builder_end(commands);
}

char *command_words_find_plain(const char *command)
{
    g_auto(GStrv) words = g_regex_split_simple("[ \\t]+", command, G_REGEX_RAW, 0);
    g_autoptr(GString) start = g_string_new(NULL);
    for (char **word = words; *word && pattern_match(PLAIN_WORD_PATTERN, *word) &&
                              !pattern_match(SECRET_OPTION_PATTERN, *word);
         word++)
        g_string_append_printf(start, "%s%s", start->len ? " " : "", *word);
    return pattern_match("\\A[^ =]+( |\\z)", start->str) ? g_strdup(start->str) : NULL;
}

char *command_words_name(const char *start, gboolean *is_complete)
{
    g_auto(GStrv) words = g_strsplit(start, " ", MAX_NAME_WORDS + 1);
    guint count = MIN(g_strv_length(words), MAX_NAME_WORDS);
    g_autoptr(GString) name = g_string_new(NULL);
    *is_complete = TRUE;
    for (guint i = 0; i < count; i++) {
        g_string_append_printf(name, "%s%s", i ? " " : "", words[i]);
        if (calls_match(CALLS_WITHOUT_SUBCOMMANDS, name->str))
            return g_strdup(name->str);
    }
    g_string_assign(name, *words);
    guint used = 1;
    while (used < count &&
           pattern_match(used == 1 ? SECOND_WORD_PATTERN : THIRD_WORD_PATTERN, words[used]))
        g_string_append_printf(name, " %s", words[used++]);
    *is_complete = used > 1 || (words[1] && *words[1] != '-');
    return g_strdup(name->str);
}
