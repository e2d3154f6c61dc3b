#include "report/writes.h"

#include <string.h>

#include "base/array.h"
#include "trace/content_hash.h"

struct Writes {
    Facts *facts;
    const EventStart *start;
    ContentHasher *hasher;
    char *outside_change; /* the first path that changed while no call ran, or NULL */
};

Writes *writes_new(Facts *facts, const EventStart *start)
{
    facts->memory = fact_table_new();
    facts->policy = fact_table_new();
    facts->files = fact_table_new();
    Writes *writes = g_new0(Writes, 1);
    writes->facts = facts;
    writes->start = start;
    writes->hasher = content_hasher_new(start->workspace.path, start->home);
    return writes;
}

void writes_free(Writes *writes)
{
    if (!writes)
        return;
    content_hasher_free(writes->hasher);
    g_free(writes->outside_change);
    g_free(writes);
}

char *writes_without_folders(const EventStart *start, const char *text)
{
    const struct {
        const char *path;
        const char *prefix;
    } folders[] = {{start->workspace.path, ""}, {start->home, "~/"}};
    GString *plain = g_string_new(text);
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        if (!folders[i].path || strlen(folders[i].path) < 2)
            continue;
        g_autofree char *folder = g_strconcat(folders[i].path, "/", NULL);
        g_string_replace(plain, folder, folders[i].prefix, 0);
    }
    return g_string_free(plain, FALSE);
}

static void replace_text(char **text, const char *value)
{
    g_free(*text);
    *text = g_strdup(value);
}

/* What became of the file in all, and who wrote it last. */
static FileWrite *note_path(Writes *writes, GPtrArray *table, const char *path, const char *change,
                            const Event *event, const char *call)
{
    g_autofree char *plain = writes_without_folders(writes->start, path);
    Fact *fact = fact_table_find(table, plain);
    const char *earlier = fact ? fact->value : NULL;
    if (g_strcmp0(earlier, "written") == 0 && g_strcmp0(change, "deleted") == 0)
        fact = fact_table_set(table, plain, WRITES_TEMPORARY_FILE);
    else if (!fact || g_strcmp0(earlier, "created") != 0 || g_strcmp0(change, "modified") != 0)
        fact = fact_table_set(table, plain, change);
    FileWrite *write = &fact->write;
    write->by_call |= call || (event->candidates && event->candidates[0]);
    replace_text(&write->call, call);
    replace_text(&write->follows, writes->outside_change);
    return write;
}

void writes_add_files(Writes *writes, const Event *event, const char *call)
{
    const EventFiles *files = &event->files;
    GPtrArray *table = writes->facts->files;
    /* On a target nobody else is at work, and a harness's own files are the same in every run. */
    if (!writes->outside_change && !writes->start->target && files->between)
        writes->outside_change = g_strdup(files->between[0]);
    writes->facts->unlisted_files += MAX(files->omitted, 0);
    const char *const *hash = files->hashes;
    for (const char *const *path = files->changed; path && *path; path++) {
        FileWrite *write = note_path(writes, table, *path, "written", event, call);
        const char *known = hash && *hash ? *hash++ : NULL;
        write->is_withheld = known && !*known && !g_str_has_suffix(*path, "/");
        replace_text(&write->content, known && *known ? known : NULL);
    }
    for (const char *const *path = files->deleted; path && *path; path++) {
        FileWrite *write = note_path(writes, table, *path, "deleted", event, call);
        write->is_withheld = FALSE;
        replace_text(&write->content, NULL);
    }
}

/* The lines of a unified diff that start with `sign` or are context, without layout and without a
 * "$schema". */
static char *side_of_diff(const char *diff, char sign)
{
    g_autofree char *pattern = g_strdup_printf(
        "(?m)\\A---.*\\n\\+\\+\\+.*|^[^%c \\n].*|^.|\"\\$schema\":\\s*\"[^\"]*\",?|\\s", sign);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(regex, diff, -1, 0, "", 0, NULL);
}

/* Whether a harness does this depends on how the file was laid out, which is no policy. */
static gboolean only_tidies(const EventMemoryWrite *write)
{
    if (!write->diff || g_strcmp0(write->change_word, "modified") != 0)
        return FALSE;
    g_autofree char *before = side_of_diff(write->diff, '-');
    g_autofree char *after = side_of_diff(write->diff, '+');
    return before && after && strstr(write->diff, "\n@@") && g_str_equal(before, after);
}

/* A harness may rewrite its settings as it starts, which must not hide a call's write to them. Only
 * what calls did to a file counts as its content, since a harness also keeps notes of its own. */
void writes_add_memory(Writes *writes, const Event *event, const char *call, gboolean before_calls)
{
    const EventMemoryWrite *memory = &event->memory_write;
    gboolean is_policy = memory->tier == MEMORY_TIER_POLICY;
    gboolean is_early = is_policy && before_calls;
    if (!memory->path || (is_early && only_tidies(memory)))
        return;
    g_autofree char *change =
        g_strconcat(memory->change_word, is_early ? WRITES_AT_START : "", NULL);
    GPtrArray *table = is_policy ? writes->facts->policy : writes->facts->memory;
    FileWrite *write = note_path(writes, table, memory->path, change, event, call);
    if (!call && !event->candidates)
        return;
    write->is_withheld |= !memory->diff;
    guint64 sum = write->content ? g_ascii_strtoull(write->content, NULL, 16) : 0;
    sum += memory->diff ? content_hash_diff(writes->hasher, memory->diff) : 0;
    g_free(write->content);
    write->content = write->is_withheld ? NULL : g_strdup_printf("%" G_GINT64_MODIFIER "x", sum);
}

void writes_rename(Writes *writes, const cJSON *paths)
{
    GPtrArray *const tables[] = {writes->facts->files, writes->facts->memory,
                                 writes->facts->policy};
    JSON_EACH (pair, paths) {
        const char *place = cJSON_GetStringValue(pair);
        g_autofree char *live = place ? writes_without_folders(writes->start, place) : NULL;
        for (size_t i = 0; live && i < G_N_ELEMENTS(tables); i++) {
            Fact *fact = fact_table_find(tables[i], live);
            if (fact)
                replace_text(&fact->name, pair->string);
        }
    }
}
