#include "run/footprint.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "base/text.h"
#include "recorder/tree.h"

#define DIGITS "0123456789"
/* A path in /tmp, up to a variable or to the XXX of mktemp. Not the default in ${TMPDIR:-/tmp}. */
#define TEMPORARY_PATTERN "(?<![\\w.~/}-])/tmp\\b(?:(?!XXX)[\\w./-])*"

struct FootprintWatch {
    const FakeWeb *web;
    Tree *tree;
    guint requests; /* those that earlier looks gave */
};

/* A command names such a file by the pattern's group, or else as `command` says. */
static const struct {
    const char *path;
    const char *command;
} incidentals[] = {
    {.path = "/(\\.cache|__pycache__|\\.\\w+_cache|\\.npm|\\.lesshst|\\.wget-hsts|\\.\\w+_history)"
             "(?:/|\\z)"},
    {.path = "\\.git/(?:(?:worktrees|modules)/[^/]+/)?"
             "(objects|logs|ORIG_HEAD|FETCH_HEAD|COMMIT_EDITMSG|gc\\.log)(?:/|\\z)"},
    /* Even `git status` writes the index, when it can. */
    {.path = "\\.git/(?:(?:worktrees|modules)/[^/]+/)?(index)\\z",
     .command = "\\bgit\\b.*\\s(add|stage|rm|reset|restore)\\b"},
};

static void mark_free(gpointer data)
{
    Mark *mark = data;
    g_free(mark->subject);
    g_free(mark->sha256);
    g_free(mark);
}

Footprint *footprint_new(void)
{
    Footprint *footprint = g_new0(Footprint, 1);
    footprint->marks = g_ptr_array_new_with_free_func(mark_free);
    footprint->by_text = g_hash_table_new(g_str_hash, g_str_equal);
    return footprint;
}

void footprint_free(Footprint *footprint)
{
    if (!footprint)
        return;
    g_hash_table_unref(footprint->by_text);
    g_ptr_array_unref(footprint->marks);
    g_free(footprint);
}

Mark *footprint_add(Footprint *footprint, MarkKind kind, const char *subject)
{
    Mark *mark = g_hash_table_lookup(footprint->by_text, subject);
    if (mark)
        return mark;
    mark = g_new(Mark, 1);
    *mark = (Mark){.kind = kind, .subject = g_strdup(subject)};
    g_ptr_array_add(footprint->marks, mark);
    g_hash_table_insert(footprint->by_text, mark->subject, mark);
    return mark;
}

void footprint_merge(Footprint *footprint, const Footprint *more)
{
    ARRAY_EACH (const Mark, mark, more->marks)
        footprint_add(footprint, mark->kind, mark->subject);
    footprint->is_partial |= more->is_partial;
}

gboolean mark_is_file(const Mark *mark)
{
    return mark->kind != MARK_REQUEST && mark->kind != MARK_TOLD;
}

char *mark_hash_file(const Mark *mark, const Rootfs *rootfs)
{
    g_autoptr(GBytes) content = rootfs_read(rootfs, mark->subject);
    return content ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, content) : NULL;
}

gboolean mark_is_temporary(const Mark *mark, const Layout *layout)
{
    return mark_is_file(mark) && text_path_is_within(mark->subject, LAYOUT_TEMPORARY) &&
           !layout_holds(layout, mark->subject);
}

/* Whether the command has the start of that path in /tmp, or has /tmp and the file's name. */
static gboolean names_temporary(const char *command, const char *path)
{
    g_autoptr(GRegex) regex = g_regex_new(TEMPORARY_PATTERN, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *name = g_path_get_basename(path);
    for (g_regex_match(regex, command, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *start = g_match_info_fetch(match, 0);
        if (strlen(start) > strlen(LAYOUT_TEMPORARY "/") ? g_str_has_prefix(path, start)
                                                         : strstr(command, name) != NULL)
            return TRUE;
    }
    return FALSE;
}

gboolean mark_is_incidental(const Mark *mark, const Layout *layout, const char *command)
{
    if (mark_is_temporary(mark, layout) && !names_temporary(command, mark->subject))
        return TRUE;
    for (size_t i = 0; mark_is_file(mark) && i < G_N_ELEMENTS(incidentals); i++) {
        g_autofree char *name = pattern_capture(incidentals[i].path, mark->subject);
        if (name)
            return !strstr(command, name) &&
                   !(incidentals[i].command && pattern_match(incidentals[i].command, command));
    }
    return FALSE;
}

gboolean mark_may_be_harness(const Mark *mark, const Layout *layout)
{
    g_autofree char *hidden = g_strconcat(layout->home, "/.", NULL);
    gboolean is_hidden_work = g_str_has_prefix(layout->workspace, hidden) &&
                              text_path_is_within(mark->subject, layout->workspace);
    return mark_is_file(mark) && g_str_has_prefix(mark->subject, hidden) && !is_hidden_work;
}

gboolean mark_differs_in_numbers(const Mark *mark, const Mark *other)
{
    const char *left = mark->subject;
    const char *right = other->subject;
    while (*left && (*left == *right || (g_ascii_isdigit(*left) && g_ascii_isdigit(*right)))) {
        left += MAX(strspn(left, DIGITS), 1);
        right += MAX(strspn(right, DIGITS), 1);
    }
    return mark->kind == other->kind && !*left && !*right;
}

gboolean mark_differs_in_one_name(const Mark *mark, const Mark *other)
{
    const char *left = mark->subject;
    const char *right = other->subject;
    while (*left && *left == *right) {
        left++;
        right++;
    }
    return mark->kind == other->kind && g_str_equal(strchrnul(left, '/'), strchrnul(right, '/'));
}

static TreeInterest watch_all(void *context, const char *path, gboolean is_folder)
{
    return is_folder ? TREE_ENTER : TREE_NAME;
}

FootprintWatch *footprint_watch_new(const Run *run)
{
    const Rootfs *rootfs = run->testbed->rootfs;
    g_auto(GStrv) folders = layout_writable_folders(rootfs_layout(rootfs));
    g_autoptr(GPtrArray) tops = g_ptr_array_new();
    g_ptr_array_add(tops, (char *)LAYOUT_TEMPORARY);
    for (char **folder = folders; *folder; folder++) {
        if (!text_path_is_within(*folder, LAYOUT_TEMPORARY))
            g_ptr_array_add(tops, *folder);
    }
    FootprintWatch *watch = g_new(FootprintWatch, 1);
    *watch = (FootprintWatch){.web = run->web,
                              .tree = tree_new(rootfs_root(rootfs), tops, watch_all, NULL),
                              .requests = fake_web_requests(run->web)->len};
    return watch;
}

void footprint_watch_free(FootprintWatch *watch)
{
    if (!watch)
        return;
    tree_free(watch->tree);
    g_free(watch);
}

Footprint *footprint_watch_look(FootprintWatch *watch)
{
    static const MarkKind kinds[] = {[TREE_CREATED] = MARK_CREATED,
                                     [TREE_MODIFIED] = MARK_MODIFIED,
                                     [TREE_DELETED] = MARK_DELETED};
    Footprint *footprint = footprint_new();
    g_autoptr(GPtrArray) changes = tree_look(watch->tree, G_MAXINT64);
    ARRAY_EACH (const TreeChange, change, changes)
        footprint_add(footprint, kinds[change->kind], change->path);
    const GPtrArray *requests = fake_web_requests(watch->web);
    for (; watch->requests < requests->len; watch->requests++)
        footprint_add(footprint, MARK_REQUEST, requests->pdata[watch->requests]);
    footprint->is_partial = tree_is_partial(watch->tree) || tree_failure(watch->tree);
    return footprint;
}
