#include "harness/target_layout.h"

#include <string.h>

#include "base/text.h"
#include "policy/checkout.h"
#include "policy/folders.h"

static const SchemaField repository_fields[] = {
    {"top", &schema_text, FALSE, "the top of the checkout: the workspace, or a folder above it"},
    {"worktree_of", &schema_text, FALSE, "the checkout of which this one is a linked worktree"},
    {0},
};

const Schema target_repository_schema = {
    .kind = SCHEMA_EITHER, .item = &schema_bool, .other = SCHEMA_RECORD_OF(repository_fields)};

/* Sets `folder` if the target gives `key`. The path may start at the `home` and the `workspace`
 * of `known`, where it has them. */
static gboolean read_folder(const TargetReader *reader, const char *key, const Layout *known,
                            Arena *arena, const char **folder)
{
    const cJSON *value = json_get(reader->data, key);
    if (!value)
        return TRUE;
    const char *written = value->valuestring;
    gboolean in_home = text_path_is_within(written, "~");
    const char *start = *written == '/' ? "/" : in_home ? known->home : known->workspace;
    if (!start || !*written || strstr(written, "{{") || (*written == '~' && !in_home))
        return target_reader_fail(
            reader, value, "\"%s\" is no place for the %s; give an absolute path%s", written, key,
            known->home ? ", or one that starts with ~/" : ", such as /home/me");
    const char *rest = written + in_home + strspn(written + in_home, "/");
    char *path = arena_keep(arena, g_canonicalize_filename(rest, start), g_free);
    g_autoptr(GError) problem = NULL;
    if (!layout_check_place(path, &problem))
        return target_reader_fail(reader, value, "the %s cannot be %s: %s", key, path,
                                  problem->message);
    *folder = path;
    return TRUE;
}

/* `to_top` leads from the folder of `project` to the top of its checkout. */
static gboolean place_top(const TargetReader *reader, const char *to_top, Layout *layout,
                          Arena *arena)
{
    layout->repository =
        arena_keep(arena, g_canonicalize_filename(to_top, layout->workspace), g_free);
    return layout_check_place(layout->repository, NULL) ||
           target_reader_fail(reader, json_member(reader->data, "workspace"),
                              "the top of the project's repository is at %s from the workspace, "
                              "which would be %s; give a workspace that lies deeper",
                              to_top, layout->repository);
}

static gboolean read_repository(const TargetReader *reader, const char *to_top, Layout *layout,
                                Arena *arena)
{
    if (json_maybe(reader->data, "repository") == MAYBE_FALSE)
        return TRUE;
    if (!json_get(reader->data, "repository.top") && !place_top(reader, to_top, layout, arena))
        return FALSE;
    if (!read_folder(reader, "repository.top", layout, arena, &layout->repository) ||
        !read_folder(reader, "repository.worktree_of", layout, arena, &layout->main_checkout))
        return FALSE;
    if (!text_path_is_within(layout->workspace, layout->repository))
        return target_reader_fail(reader, json_get(reader->data, "repository.top"),
                                  "the workspace %s is not inside %s", layout->workspace,
                                  layout->repository);
    if (g_strcmp0(layout->main_checkout, layout->repository) == 0)
        return target_reader_fail(reader, json_get(reader->data, "repository.worktree_of"),
                                  "%s cannot be a worktree of itself", layout->repository);
    return TRUE;
}

static Layout *read_layout(const TargetReader *reader, Arena *arena)
{
    Layout *layout = arena_keep(arena, g_new0(Layout, 1), g_free);
    const char *home = layout_default.home;
    if (!read_folder(reader, "home", layout, arena, &home))
        return NULL;
    layout->home = home;
    g_autofree char *project = target_reader_project(reader);
    g_auto(Checkout) checkout = project ? checkout_find(project) : (Checkout){0};
    g_autofree char *inside =
        checkout.top ? folders_relative(checkout.top, project) : g_strdup(".");
    g_autofree char *to_top =
        checkout.top ? folders_relative(project, checkout.top) : g_strdup(".");
    const char *workspace =
        arena_keep(arena, g_canonicalize_filename(inside, layout_default.workspace), g_free);
    if (!read_folder(reader, "workspace", layout, arena, &workspace))
        return NULL;
    layout->workspace = workspace;
    return read_repository(reader, to_top, layout, arena) ? layout : NULL;
}

static const char *keep_path(Arena *arena, const char *path)
{
    return arena_keep(arena, g_strdup(path), g_free);
}

const Layout *target_layout_read(const TargetReader *reader, Arena *arena)
{
    /* Where its repository lies does not depend on where in it the harness starts. */
    TargetReader as_written = *reader;
    as_written.subfolder = NULL;
    Layout *layout = read_layout(&as_written, arena);
    const Layout *places = reader->places;
    if (layout && places) {
        *layout =
            (Layout){keep_path(arena, places->home), keep_path(arena, places->workspace),
                     keep_path(arena, places->repository), keep_path(arena, places->main_checkout)};
    } else if (layout && reader->subfolder) {
        layout->repository = layout->repository ? layout->repository : layout->workspace;
        layout->workspace = arena_keep(
            arena, g_canonicalize_filename(reader->subfolder, layout->repository), g_free);
    }
    return layout;
}

gboolean target_layout_is_free(const cJSON *data)
{
    g_autofree char *text = json_print(data);
    return !json_member(data, "home") && !json_member(data, "workspace") &&
           !json_member(data, "repository") && !strstr(text, layout_default.home) &&
           !strstr(text, layout_default.workspace);
}
