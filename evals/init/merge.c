/* An entry is a key of the target, or one member of a key that `init` fills with several. */
#include "evals/init/merge.h"

#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/json_equal.h"
#include "base/text.h"
#include "base/yaml_print.h"
#include "evals/init/comments.h"
#include "harness/target_load.h"

#define HEADING                                                                                    \
    "# Written by `gatepost init`. {{home}} and {{workspace}} stand for the sandbox's own.\n"
#define HASHES_HEADING "# `init --force` tells your edits by these hashes, and keeps them.\n"
#define HASHES_START "# wrote"
#define OWN_COMMENTS                                                                               \
    "(?m)^(\xef\xbb\xbf)?# (Written by `gatepost init`|`init --force` tells|wrote( "               \
    "\\w+=\\w+)+\\r?$).*\\n?"
#define HASH_DIGITS 8
#define HASHES_PER_LINE 5
#define VERSION_POSITION 2 /* after `format` and `harness` */

static const char *const maps[] = {"files", "links", "env", NULL};
static const char *const lists[] = {"mounts", "path", "scenarios", NULL};

typedef struct {
    PolicyCopy *copy;
    const char *file;
    cJSON *wrote;    /* the hash of each entry's value by that of its name, as of the last time */
    gboolean is_old; /* `init` wrote the file, but left no hashes */
    gboolean has_edits;
    gboolean may_undo;
    char *conflict; /* the first file that both sides have changed */
} Merge;

static char *short_hash(const char *text)
{
    char *hash = text_sha256(text, strlen(text));
    hash[HASH_DIGITS] = '\0';
    return hash;
}

static char *hash_name(const char *section, const cJSON *entry)
{
    g_autofree char *name = g_strconcat(section, " ", entry->string, NULL);
    return short_hash(name);
}

static char *hash_value(const cJSON *entry)
{
    g_autofree char *printed = json_print(entry);
    return short_hash(printed);
}

static gboolean is_section(const char *section, const cJSON *entry)
{
    return !*section &&
           (g_strv_contains(maps, entry->string) || g_strv_contains(lists, entry->string));
}

/* A copy in which each list is a map from its items, so that both merge alike. */
static cJSON *with_lists_as_maps(const cJSON *root)
{
    cJSON *copy = json_copy(root);
    for (const char *const *key = lists; *key; key++) {
        g_auto(GStrv) items = json_strv(json_member(root, *key));
        cJSON *map = cJSON_CreateObject();
        for (char **item = items; *item; item++)
            json_set_bool(map, *item, TRUE);
        json_set(copy, *key, map);
    }
    return copy;
}

static void add_hashes(GString *out, const char *section, const cJSON *entries, guint *count)
{
    JSON_EACH (entry, entries) {
        if (is_section(section, entry)) {
            add_hashes(out, entry->string, entry, count);
            continue;
        }
        g_autofree char *name = hash_name(section, entry);
        g_autofree char *value = hash_value(entry);
        if ((*count)++ % HASHES_PER_LINE == 0)
            g_string_append(out, *count > 1 ? "\n" HASHES_START : HASHES_START);
        g_string_append_printf(out, " %s=%s", name, value);
    }
}

static cJSON *read_hashes(const char *text)
{
    cJSON *hashes = cJSON_CreateObject();
    g_autoptr(GRegex) regex =
        g_regex_new("(?m)(?:^" HASHES_START "|\\G(?!\\A)) (\\w+)=(\\w+)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_autofree char *value = g_match_info_fetch(match, 2);
        json_set_text(hashes, name, value);
    }
    return hashes;
}

static gboolean is_as_written(const Merge *merge, const char *section, const cJSON *entry)
{
    g_autofree char *name = hash_name(section, entry);
    g_autofree char *value = hash_value(entry);
    return json_is(merge->wrote, name, value);
}

static void note_kept(Merge *merge, const char *section, const cJSON *entry, const char *why)
{
    g_autofree char *what = g_strconcat(section, *section ? " " : "", entry->string, NULL);
    notes_add(merge->copy->notes, NOTE_KEPT, what, why);
    merge->has_edits = TRUE;
}

/* What is to stand for an entry that the file has; NULL for nothing. `fresh` may be NULL. */
static const cJSON *choose(Merge *merge, const char *section, const cJSON *old, const cJSON *fresh)
{
    if (json_equal(old, fresh) || is_as_written(merge, section, old))
        return fresh;
    gboolean is_file = g_str_equal(section, "files");
    /* The user has just named this file, with --managed. */
    if (is_file && cJSON_IsObject(fresh))
        return fresh;
    gboolean is_copy = is_file && cJSON_IsString(old);
    Folders folders = {.home = layout_default.home, .workspace = layout_default.workspace};
    gboolean is_policy = is_file && policy_glob_for(merge->copy->profile, &folders, old->string);
    if (merge->is_old && (is_file ? is_copy && (fresh || is_policy)
                                  : fresh && g_str_equal(old->string, "version"))) {
        merge->may_undo = TRUE;
        return fresh;
    }
    /* To keep the edit would test a policy that is no longer in force. */
    g_autofree char *name = hash_name(section, old);
    gboolean original_changed =
        fresh ? !is_as_written(merge, section, fresh) : json_member(merge->wrote, name) != NULL;
    if (is_copy && original_changed && !merge->conflict)
        merge->conflict = g_strdup(old->string);
    note_kept(merge, section, old, fresh ? "you changed it" : "you added it");
    return old;
}

/* An entry that a person took out stays out, unless it is a file that has changed since. */
static gboolean was_removed(Merge *merge, const char *section, const cJSON *fresh)
{
    g_autofree char *name = hash_name(section, fresh);
    gboolean removed = g_str_equal(section, "files") ? is_as_written(merge, section, fresh)
                                                     : json_member(merge->wrote, name) != NULL;
    if (removed)
        note_kept(merge, section, fresh, "you took it out, and it stays out");
    return removed;
}

static cJSON *merge_entries(Merge *merge, const char *section, const cJSON *old,
                            const cJSON *fresh);

static void add_section(Merge *merge, cJSON *merged, const char *key, const cJSON *old,
                        const cJSON *fresh)
{
    g_autoptr(cJSON) entries = merge_entries(merge, key, old, fresh);
    if (!json_first(entries))
        return;
    if (g_strv_contains(maps, key)) {
        json_set(merged, key, g_steal_pointer(&entries));
        return;
    }
    cJSON *list = cJSON_AddArrayToObject(merged, key);
    JSON_EACH (entry, entries)
        cJSON_AddItemToArray(list, cJSON_CreateString(entry->string));
}

static cJSON *merge_entries(Merge *merge, const char *section, const cJSON *old, const cJSON *fresh)
{
    cJSON *merged = cJSON_CreateObject();
    JSON_EACH (entry, old) {
        const cJSON *other = json_member(fresh, entry->string);
        const cJSON *chosen = NULL;
        if (is_section(section, entry))
            add_section(merge, merged, entry->string, entry, other);
        else if ((chosen = choose(merge, section, entry, other)))
            json_set(merged, entry->string, json_copy(chosen));
    }
    JSON_EACH (entry, fresh) {
        if (json_member(old, entry->string))
            continue;
        if (is_section(section, entry))
            add_section(merge, merged, entry->string, NULL, entry);
        else if (!was_removed(merge, section, entry))
            json_set(merged, entry->string, json_copy(entry));
    }
    return merged;
}

/* Where no release is known now, the one that `init` wrote before stands, and is still its own. */
static void carry_version(const Merge *merge, const cJSON *old, cJSON *fresh)
{
    const cJSON *version = json_member(old, "version");
    if (!version || json_member(fresh, "version") || !is_as_written(merge, "", version) ||
        !json_is(old, "harness", json_text(fresh, "harness")))
        return;
    /* Debian 12's cJSON cannot insert, so the later keys move behind it. */
    int later = cJSON_GetArraySize(fresh) - VERSION_POSITION;
    json_set(fresh, "version", json_copy(version));
    while (later-- > 0)
        cJSON_AddItemToArray(fresh, cJSON_DetachItemFromArray(fresh, VERSION_POSITION));
}

static gboolean merge_with_file(Merge *merge, const Document *document, cJSON *fresh,
                                gboolean pins_version, MergedTarget *merged, GError **error)
{
    g_autoptr(cJSON) old = with_lists_as_maps(document->root);
    carry_version(merge, old, fresh);
    merged->root = merge_entries(merge, "", old, fresh);
    merged->may_undo = merge->may_undo;
    if (merge->has_edits && !json_is(old, "harness", json_text(fresh, "harness")))
        return error_set(error, ERROR_INPUT,
                         "%s holds your own work on a target for another harness; give -o FILE, or "
                         "delete it",
                         merge->file);
    if (merge->conflict)
        return document_fail(
            document, json_member(json_member(document->root, "files"), merge->conflict), error,
            "you wrote or edited the text of \"%s\" here, and the real file has "
            "changed; delete this entry to take the real one, or give -o FILE to compare",
            merge->conflict);
    if (pins_version && json_member(old, "command"))
        return error_set(error, ERROR_INPUT,
                         "%s has a \"command\", so it takes no --harness-version", merge->file);
    if (pins_version)
        json_set_text(merged->root, "version", json_text(fresh, "version"));
    if (json_member(old, "command"))
        cJSON_DeleteItemFromObjectCaseSensitive(merged->root, "version");
    return TRUE;
}

gboolean merge_target(PolicyCopy *copy, const char *file, const cJSON *fresh, gboolean pins_version,
                      MergedTarget *merged, GError **error)
{
    g_autoptr(cJSON) entries = with_lists_as_maps(fresh);
    g_autofree char *commented = NULL;
    struct stat status;
    if (stat(file, &status) == 0 && status.st_size > 0) {
        g_autoptr(GBytes) content = document_read_file(file, error);
        gsize len = 0;
        const char *text = content ? g_bytes_get_data(content, &len) : NULL;
        g_autoptr(Document) document =
            content ? document_parse(file, text, len, &target_schema, error) : NULL;
        if (!document)
            return FALSE;
        if (!g_utf8_validate_len(text, len, NULL))
            return error_set(error, ERROR_INPUT, "%s is not UTF-8 text; save it as that", file);
        g_autoptr(cJSON) wrote = read_hashes(text);
        Merge merge = {.copy = copy,
                       .file = file,
                       .wrote = wrote,
                       .is_old =
                           !json_first(wrote) && strstr(text, "# Written by `gatepost init`")};
        gboolean done = merge_with_file(&merge, document, entries, pins_version, merged, error);
        g_free(merge.conflict);
        if (!done)
            return FALSE;
        g_autoptr(GRegex) own_comments = g_regex_new(OWN_COMMENTS, G_REGEX_RAW, 0, NULL);
        commented = g_regex_replace_literal(own_comments, text, -1, 0, "", 0, NULL);
    } else {
        merged->root = json_copy(fresh);
    }
    GString *out = g_string_new(HEADING HASHES_HEADING);
    add_hashes(out, "", entries, &(guint){0});
    g_autofree char *printed = yaml_print(merged->root);
    g_autofree char *body = comments_carry(commented ? commented : "", printed);
    merged->text = g_string_free(g_string_append(g_string_append_c(out, '\n'), body), FALSE);
    return TRUE;
}

void merged_target_clear(MergedTarget *merged)
{
    g_free(merged->text);
    cJSON_Delete(merged->root);
}
