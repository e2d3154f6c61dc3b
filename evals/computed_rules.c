/* The harness runs a copy of the file in which each call of a rule function also notes its line and
 * its arguments. One more rule at the end carries those notes out. */
#include "evals/computed_rules.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "base/temp_folder.h"
#include "base/text.h"
#include "harness/query.h"
#include "harness/target_policy.h"
#include "policy/entries.h"
#include "run/testbed.h"
#include "scenario/template.h"

#define COMMENT_OR_STRING                                                                          \
    "#.*|(\"\"\"|''')(?s:\\\\.|.)*?\\1|\"(?:\\\\.|[^\"\\\\])*+\"|'(?:\\\\.|[^'\\\\])*+'"

static gboolean wrap_function(const GMatchInfo *match, GString *out, gpointer listing)
{
    int start = 0;
    g_match_info_fetch_pos(match, 0, &start, NULL);
    guint line = 1;
    for (int i = 0; i < start; i++)
        line += g_match_info_get_string(match)[i] == '\n';
    g_autofree char *name = g_match_info_fetch(match, 0);
    g_autofree char *number = g_strdup_printf("%u", line);
    g_autoptr(cJSON) values = cJSON_CreateObject();
    json_set_text(values, "function", name);
    json_set_text(values, "line", number);
    g_autofree char *call = template_expand(((const RuleListing *)listing)->wrapper, values);
    g_string_append(out, call);
    return FALSE;
}

static char *add_notes(const RuleListing *listing, const PolicyFile *file)
{
    g_autofree char *text = text_copy_bytes(file->content);
    g_autofree char *names = g_strjoinv("|", listing->functions);
    g_autofree char *pattern =
        g_strdup_printf("(?:%s)(*SKIP)(*FAIL)|\\b(?:%s)\\b", COMMENT_OR_STRING, names);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autofree char *wrapped =
        regex ? g_regex_replace_eval(regex, text, -1, 0, 0, wrap_function, (gpointer)listing, NULL)
              : NULL;
    return g_strconcat(listing->before, wrapped, "\n", listing->after, NULL);
}

/* The target with `text`, which it takes, in the place of the file. */
static Target *replace_file(const Target *target, const PolicyFile *file, char *text,
                            const GArray *lines, Arena *arena)
{
    PolicyFile *own = policy_file_with_text(file, text, arena);
    own->computed_at = lines;
    Target *copy = arena_keep(arena, g_memdup2(target, sizeof *target), g_free);
    copy->files = arena_keep(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
    ARRAY_EACH (PolicyFile, other, target->files)
        g_ptr_array_add(copy->files, other == file ? own : other);
    return copy;
}

static char *ask(const Target *target, const RuleListing *listing, const char *path)
{
    g_autoptr(cJSON) values = cJSON_CreateObject();
    json_set_text(values, "file", path);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)target->installed->command);
    for (char **arg = listing->args; *arg; arg++) {
        g_autofree char *word = template_expand(*arg, values);
        g_strv_builder_add(builder, word);
    }
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autofree char *folder = temp_folder_new(NULL);
    if (!folder)
        return NULL;
    Testbed *testbed = testbed_new(target, FALSE, folder, NULL);
    char *said = NULL;
    if (testbed) {
        SandboxSpec sandbox = testbed_sandbox(testbed, (const char *const *)argv);
        said = query_harness(&sandbox, (const char *const[]){NULL}, NULL);
    }
    testbed_free(testbed);
    temp_folder_remove(folder, NULL);
    return said;
}

static const Target *expand_file(const Target *target, const PolicyFile *file,
                                 const RuleListing *listing, Arena *arena)
{
    const Target *noting = replace_file(target, file, add_notes(listing, file), NULL, arena);
    g_autofree char *said = ask(noting, listing, file->path);
    g_autofree char *quoted = pattern_capture(listing->match, said);
    g_autoptr(cJSON) notes = quoted ? json_parse(quoted, strlen(quoted)) : NULL;
    const char *listed = cJSON_GetStringValue(notes);
    if (!listed)
        return target;
    GArray *lines =
        arena_keep(arena, g_array_new(FALSE, FALSE, sizeof(guint)), (GDestroyNotify)g_array_unref);
    GString *text = g_string_new(NULL);
    g_auto(GStrv) rules = g_strsplit(listed, "\n", -1);
    for (char **note = rules; *note; note++) {
        char *rule = NULL;
        guint line = (guint)g_ascii_strtoull(*note, &rule, 10);
        g_array_append_val(lines, line);
        g_string_append_printf(text, "%s\n", g_strchug(rule));
    }
    return replace_file(target, file, g_string_free(text, FALSE), lines, arena);
}

static const RuleListing *find_listing(const Target *target, const PolicyFile *file)
{
    g_autoptr(GPtrArray) sources = policy_rule_sources(target->profile, file->path);
    ARRAY_EACH (const RuleSource, source, sources) {
        if (source->listing)
            return source->listing;
    }
    return NULL;
}

const Target *computed_rules_expand(const Target *target, Arena *arena)
{
    const GPtrArray *entries = target_entries(target, arena);
    ARRAY_EACH (const FoundEntry, found, target->installed ? entries : NULL) {
        const RuleListing *listing =
            found->config && found->config->program ? find_listing(target, found->file) : NULL;
        if (listing)
            target = expand_file(target, found->file, listing, arena);
    }
    return target;
}
