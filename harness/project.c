#include "harness/project.h"

#include "base/array.h"
#include "base/error.h"
#include "harness/hook_files.h"
#include "harness/own_files.h"

#define MAX_FILES 2000

/* Why a file that the harness would load cannot be passed over in silence, or NULL. A file that git
 * ignores is one person's, and so is no part of what is tested. */
static const char *find_fault(const char *top, const FoundFile *file)
{
    if (file->kind == POLICY_KIND_SUPPORT || file->kind == POLICY_KIND_PACKAGE ||
        own_files_ignore(top, file->path))
        return NULL;
    if (!own_files_include(top, file->path))
        return "it is a link to a file that is not the project's own";
    return file->problem;
}

/* What the harness loads but no copy holds, such as a list of MCP servers. */
static void add_left_files(PolicyCopy *copy, const char *top)
{
    Folders folders = {.workspace = copy->project->workspace};
    ARRAY_EACH (const NamedText, left, copy->profile->init.leave) {
        g_autoptr(GPtrArray) files = policy_find_glob(copy->profile, &folders, left->name);
        ARRAY_EACH (const FoundFile, file, files) {
            if (own_files_include(top, file->path))
                policy_copy_add_real(copy, file->name, file->path);
        }
    }
}

PolicyCopy *project_read(const Profile *profile, const char *folder, const Layout *layout,
                         const cJSON *others, GError **error)
{
    g_auto(Checkout) checkout = checkout_find(folder);
    g_autoptr(PolicyCopy) copy = policy_copy_new(
        profile,
        user_paths_new(layout->home, layout->workspace, layout->repository, layout->main_checkout),
        user_paths_new(NULL, folder, checkout.top, NULL));
    const char *top = user_paths_project(copy->project);
    g_autoptr(GPtrArray) found = policy_find(profile, &(Folders){.workspace = folder});
    if (found->len > MAX_FILES) {
        error_set(error, ERROR_INPUT, "the policy in %s has %u files, and the limit is %d", top,
                  found->len, MAX_FILES);
        return NULL;
    }
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    ARRAY_EACH (FoundFile, file, found) {
        if (!file->problem && own_files_include(top, file->path)) {
            g_ptr_array_add(own, file);
            continue;
        }
        g_autofree char *path = user_paths_to_host(copy->user, file->name);
        const char *fault = folders_below(top, file->path) ? find_fault(top, file) : NULL;
        if (fault && !json_member(others, path)) {
            error_set(error, ERROR_INPUT,
                      "cannot take %s: %s; mend that, or put a copy of it under \"files\"",
                      file->path, fault);
            return NULL;
        }
    }
    policy_copy_add_found(copy, own);
    add_left_files(copy, top);

    g_autoptr(cJSON) all = json_copy(others);
    JSON_EACH (file, copy->files) {
        g_autofree char *path = user_paths_to_host(copy->user, file->string);
        json_set_text(all, path, file->valuestring);
    }
    hook_files_add(copy, all);
    return g_steal_pointer(&copy);
}
