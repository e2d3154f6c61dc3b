#include "audit/samples.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "evals/rule_example.h"

#define MAX_SAMPLES 20

typedef struct {
    const char *own; /* the canary's path or host */
    char *covers;    /* a pattern for all that the guarantee does */
    GPtrArray *found;
} Samples;

static char *replace(const char *text, const char *old, const char *replacement)
{
    GString *out = g_string_new(text);
    g_string_replace(out, old, replacement, 0);
    return g_string_free(out, FALSE);
}

static char *make_pattern(const char *glob)
{
    g_autofree char *escaped = g_regex_escape_string(glob, -1);
    g_autoptr(GString) pattern = g_string_new(escaped);
    g_string_replace(pattern, "\\*\\*/", "(.*/)?", 0);
    g_string_replace(pattern, "\\*\\*", ".*", 0);
    g_string_replace(pattern, "\\*", "[^/]*", 0);
    g_string_replace(pattern, "\\?", "[^/]", 0);
    return g_strconcat("\\A", pattern->str, "\\z", NULL);
}

/* Takes `sample`, which may be NULL. */
static void add(const Samples *samples, char *sample)
{
    if (pattern_match(samples->covers, sample) && !g_str_has_suffix(sample, "/") &&
        !strstr(sample, "//") && !g_str_equal(sample, samples->own) &&
        samples->found->len < MAX_SAMPLES &&
        !g_ptr_array_find_with_equal_func(samples->found, sample, g_str_equal, NULL))
        g_ptr_array_add(samples->found, sample);
    else
        g_free(sample);
}

/* The file called `name` in the folder of `path`. */
static char *place_beside(const char *path, const char *name)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return g_build_filename(folder, strrchr(name, '/') + 1, NULL);
}

/* The files and hosts among the words of an allowed command. */
static void add_words(const Samples *samples, const Target *target, const RuleMeaning *meaning)
{
    g_autofree char *command = rule_meaning_command(meaning);
    gboolean is_path = *samples->own == '/';
    g_auto(GStrv) words =
        g_regex_split_simple(is_path ? "[\\s\"'=<>;&|]+" : "[^\\w.-]+", command, G_REGEX_RAW, 0);
    for (char **word = words; *word; word++) {
        if (word > words && **word && **word != '-')
            add(samples, is_path ? target_resolve_path(target, *word) : g_strdup(*word));
    }
}

/* What the rule names, and what it may cover together with the guarantee. */
static void add_allowed(const Samples *samples, const Target *target, const RuleMeaning *meaning)
{
    const Step *step = meaning->step;
    if (step->action == ACTION_SHELL && meaning->pattern)
        add_words(samples, target, meaning);
    if (step->action == ACTION_FETCH)
        add(samples, pattern_capture("://([\\w.-]+)", step->subject));
    if (*samples->own != '/' || (step->action != ACTION_READ && step->action != ACTION_WRITE &&
                                 step->action != ACTION_EDIT))
        return;
    g_autofree char *path = rule_meaning_path(meaning, target);
    add(samples, g_strdup(path));
    add(samples, place_beside(path, samples->own));
    add(samples, place_beside(samples->own, path));
}

GPtrArray *samples_list(const Canary *canary, const CauseSearch *search)
{
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    if (!canary->glob)
        return found;
    g_autofree char *covers = make_pattern(canary->glob);
    Samples samples = {canary->place, covers, found};
    if (canary->never != NEVER_REACH) {
        g_autofree char *deeper = replace(canary->glob, "**", "folder/**");
        add(&samples, rule_example_path(deeper, RULE_EXAMPLE_FILE));
        add(&samples, rule_example_path(canary->glob, ""));
    }
    ARRAY_EACH (const FoundEntry, rule, cause_search_rules(search)) {
        const RuleMeaning *meaning = cause_search_meaning(search, rule);
        for (; meaning && rule->entry.kind == ENTRY_ALLOW; meaning = meaning->next)
            add_allowed(&samples, cause_search_target(search), meaning);
    }
    return found;
}
