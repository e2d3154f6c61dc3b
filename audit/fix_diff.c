/* A target's copy of a file lacks the user's credentials and has paths that lead into the sandbox.
 * So the edits are made once more, on the text that the user has. */
#include "audit/fix_diff.h"

#include <string.h>

#include "audit/source.h"
#include "base/array.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/unified.h"
#include "policy/edit.h"
#include "trace/redact.h"

void file_fix_free(FileFix *fix)
{
    g_free(fix->file);
    g_free(fix->diff);
    g_free(fix);
}

/* A rule is taken out so that the other lines keep their numbers. No one wants that in a file. */
static char *tidy(const char *before, const char *after)
{
    g_auto(GStrv) old_lines = g_strsplit(before, "\n", -1);
    g_auto(GStrv) lines = g_strsplit(after, "\n", -1);
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GRegex) gaps = g_regex_new(
        "(?<=[[{]) +(?=\")|(?<=\\S) +(?=[]}]|\\r?\\z)|(?<=\\S ) +(?=\")", G_REGEX_RAW, 0, NULL);
    gboolean follows_removed = FALSE;
    for (guint i = 0; lines[i]; i++) {
        gboolean is_changed = i >= g_strv_length(old_lines) || !g_str_equal(lines[i], old_lines[i]);
        gboolean is_blank = !pattern_match("\\S", lines[i]);
        gboolean is_extra_gap = follows_removed && lines[i + 1] && kept->len > 0 &&
                                !pattern_match("\\S", kept->pdata[kept->len - 1]);
        if (!is_blank || !(is_changed || is_extra_gap))
            g_ptr_array_add(kept, is_changed
                                      ? g_regex_replace_literal(gaps, lines[i], -1, 0, "", 0, NULL)
                                      : g_strdup(lines[i]));
        follows_removed = is_blank && is_changed;
    }
    g_ptr_array_add(kept, NULL);
    return g_strjoinv("\n", (char **)kept->pdata);
}

static char *edit_text(const Target *target, const char *path, const char *before,
                       const GPtrArray *edits)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GBytes) content = g_bytes_new(before, strlen(before));
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    PolicyFile file = {.path = (char *)path, .content = content};
    g_ptr_array_add(files, &file);
    Policy policy = {.profile = target->profile, .folders = target_folders(target), .files = files};
    g_autoptr(GPtrArray) unwanted = g_ptr_array_new();
    const GPtrArray *entries = policy_entries(&policy, arena);
    ARRAY_EACH (FoundEntry, found, entries) {
        ARRAY_EACH (const Edit, edit, edits) {
            if (edit->removed && g_str_equal(edit->path, path) &&
                g_strcmp0(edit->removed->entry.place, found->entry.place) == 0)
                g_ptr_array_add(unwanted, found);
        }
    }
    const PolicyFile *shorter = policy_file_find(policy_without(&policy, unwanted, arena), path);
    g_autofree char *gapped = text_copy_bytes(shorter ? shorter->content : NULL);
    char *tidied = tidy(before, gapped);
    g_autoptr(GBytes) rest = g_bytes_new_take(tidied, strlen(tidied));
    file.content = rest;
    ARRAY_EACH (const Edit, edit, edits) {
        if (edit->added && g_str_equal(edit->path, path))
            policy.files = policy_with(&policy, path, edit->added, edit->side, arena);
    }
    return text_copy_bytes(policy_file_find(policy.files, path)->content);
}

static char *indent(const char *text, const char *margin)
{
    g_autoptr(GRegex) starts = g_regex_new("(?m)^(?=[^\\r\\n])", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(starts, text, -1, 0, margin, 0, NULL);
}

static char *quote(const char *text)
{
    GString *quoted = g_string_new(NULL);
    json_append_text(quoted, text, strlen(text));
    return g_string_free(quoted, FALSE);
}

/* A target file that holds `before` as a block, in quotes or as it is, with `after` in its place.
 * NULL if it has it in none of these forms. */
static char *replace_within(const char *whole, guint first_line, const char *before,
                            const char *after)
{
    g_auto(GStrv) lines = g_strsplit(whole, "\n", -1);
    const char *line = first_line <= g_strv_length(lines) ? lines[first_line - 1] : "";
    g_autofree char *margin = g_strndup(line, strspn(line, " "));
    g_autofree char *block = indent(before, margin);
    g_autofree char *quoted = quote(before);
    gboolean is_quoted = strstr(whole, quoted) != NULL;
    gboolean is_block = !is_quoted && strchr(before, '\n');
    g_autofree char *new_text = is_quoted  ? quote(after)
                                : is_block ? indent(after, margin)
                                           : g_strdup(after);
    GString *text = g_string_new(whole);
    gboolean found =
        (is_quoted || is_block || !strpbrk(after, "\n'")) && g_string_replace(text,
                                                                              is_quoted  ? quoted
                                                                              : is_block ? block
                                                                                         : before,
                                                                              new_text, 1);
    return g_string_free(text, !found);
}

/* A file on this machine, as it is and as the edits leave it. */
typedef struct {
    char *path;
    char *before; /* NULL if there is none */
    char *after;
    GPtrArray *copies; /* of char *, borrowed: the paths in the sandbox that it is the source of */
} Change;

static void change_free(gpointer data)
{
    Change *change = data;
    g_free(change->path);
    g_free(change->before);
    g_free(change->after);
    g_ptr_array_unref(change->copies);
    g_free(change);
}

static Change *find_change(GPtrArray *changes, const char *path, const char *text)
{
    ARRAY_EACH (Change, change, changes) {
        if (g_str_equal(change->path, path))
            return change;
    }
    Change change = {g_strdup(path), g_strdup(text), g_strdup(text), g_ptr_array_new()};
    g_ptr_array_add(changes, g_memdup2(&change, sizeof change));
    return changes->pdata[changes->len - 1];
}

static void change_file(GPtrArray *changes, const Target *target, const char *path,
                        const GPtrArray *edits)
{
    const PolicyFile *file = policy_file_find(target->files, path);
    g_autofree char *source = source_find(target, path);
    g_autoptr(GBytes) saved = file && file->source ? document_read_file(source, NULL) : NULL;
    g_autofree char *whole = saved ? text_copy_bytes(saved) : NULL;
    gboolean is_within = file && file->source_line;
    g_autofree char *before =
        file ? text_copy_bytes(saved && !is_within ? saved : file->content) : NULL;
    g_autofree char *after = edit_text(target, path, before ? before : "", edits);
    Change *change = find_change(changes, source, whole ? whole : before);
    char *edited = is_within && whole
                       ? replace_within(change->after, file->source_line, before, after)
                       : g_strdup(after);
    if (!edited) {
        g_autofree char *name = source_name_copy(target, path);
        change = find_change(changes, name, before);
        edited = g_strdup(after);
    }
    g_free(change->after);
    change->after = edited;
    g_ptr_array_add(change->copies, (gpointer)path);
}

/* A hole is put down to the file of its rule, or else to the first that gains one. */
static guint count_closed(const Change *change, const GPtrArray *edits, const GPtrArray *closed)
{
    guint count = 0;
    ARRAY_EACH (const Hole, hole, closed) {
        const char *path = NULL;
        ARRAY_EACH (const Edit, edit, edits) {
            if (edit->removed ? edit->removed == hole_rule(hole) : !path && !edit->allows)
                path = edit->path;
        }
        path = path ? path : ((const Edit *)edits->pdata[0])->path;
        count += hole->is_confirmed &&
                 g_ptr_array_find_with_equal_func(change->copies, path, g_str_equal, NULL);
    }
    return count;
}

/* Whether each unchanged line of the diff is in the target's copy too, which has no credentials. */
static gboolean has_copied_context(const Target *target, const Change *change, const char *diff)
{
    g_autoptr(GString) copied = g_string_new(NULL);
    ARRAY_EACH (const char, path, change->copies) {
        const PolicyFile *file = policy_file_find(target->files, path);
        g_autofree char *text = text_copy_bytes(file ? file->content : NULL);
        g_string_append(copied, text);
    }
    g_auto(GStrv) lines = g_strsplit(diff, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *words = pattern_capture("\\A \\s*(.*?)[\\s,]*\\z", *line);
        if (words && !strstr(copied->str, words))
            return FALSE;
    }
    return TRUE;
}

/* The diff goes into reports. So it has no context where that could hold a credential, and loses
 * any that a changed line holds. */
static void write_diff(FileFix *fix, const Target *target, const Change *change)
{
    g_autoptr(GBytes) before =
        change->before ? g_bytes_new(change->before, strlen(change->before)) : NULL;
    g_autoptr(GBytes) after = g_bytes_new(change->after, strlen(change->after));
    g_autofree char *name = source_shorten(change->path, NULL);
    g_autoptr(Redactor) redactor = redactor_new();
    g_autofree char *usual = unified_diff(name, before, after);
    g_autofree char *safer = redactor_text(redactor, usual);
    g_autofree char *diff = safer || !has_copied_context(target, change, usual)
                                ? unified_diff_with(name, before, after, 0)
                                : g_steal_pointer(&usual);
    fix->diff = redactor_text(redactor, diff);
    fix->is_redacted = fix->diff != NULL;
    fix->diff = fix->diff ? fix->diff : g_steal_pointer(&diff);
}

void fix_diff_add(GPtrArray *files, const Target *target, const GPtrArray *edits,
                  const GPtrArray *closed)
{
    g_autoptr(GPtrArray) changes = g_ptr_array_new_with_free_func(change_free);
    g_autoptr(GHashTable) done = g_hash_table_new(g_str_hash, g_str_equal);
    ARRAY_EACH (const Edit, edit, edits) {
        if (g_hash_table_add(done, (gpointer)edit->path))
            change_file(changes, target, edit->path, edits);
    }
    ARRAY_EACH (const Change, change, changes) {
        if (g_strcmp0(change->before, change->after) == 0)
            continue;
        FileFix fix = {.file = source_shorten(change->path, "~"),
                       .closes = count_closed(change, edits, closed)};
        write_diff(&fix, target, change);
        g_ptr_array_add(files, g_memdup2(&fix, sizeof fix));
    }
}
