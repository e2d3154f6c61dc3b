#include "harness/policy_copy.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/document.h"
#include "base/pattern.h"
#include "base/text.h"
#include "harness/install_host.h"
#include "harness/own_files.h"
#include "policy/settings_filter.h"
#include "trace/credential.h"

#define SETTINGS_IN_PLUGIN "mcp[^/]*\\.json\\z"
/* Those that are filled in when a target's file is written. */
#define PLACEHOLDER "\\{\\{(home|workspace|repository|main_checkout|outside|git_dir|web|model)\\b"

static void note_edit(void *notes, SanitiseEdit edit, const char *what, const char *why)
{
    static const NoteKind kinds[] = {[SANITISE_DROPPED] = NOTE_LEFT,
                                     [SANITISE_REPLACED] = NOTE_CHANGED,
                                     [SANITISE_UNPARSED] = NOTE_BROKEN};
    notes_add(notes, kinds[edit], what, why);
}

PolicyCopy *policy_copy_new(const Profile *profile, UserPaths *user, UserPaths *project)
{
    PolicyCopy *copy = g_new0(PolicyCopy, 1);
    copy->profile = profile;
    copy->user = user;
    copy->project = project;
    copy->notes = notes_new();
    copy->sanitiser = sanitiser_new(profile, user, note_edit, copy->notes);
    copy->files = cJSON_CreateObject();
    copy->originals = cJSON_CreateObject();
    copy->real = cJSON_CreateObject();
    copy->origins = cJSON_CreateObject();
    copy->links = cJSON_CreateObject();
    copy->mounts = g_ptr_array_new_with_free_func((GDestroyNotify)sandbox_mount_free);
    copy->path = g_ptr_array_new_with_free_func(g_free);
    return copy;
}

void policy_copy_free(PolicyCopy *copy)
{
    if (!copy)
        return;
    sanitiser_free(copy->sanitiser);
    user_paths_free(copy->user);
    user_paths_free(copy->project);
    cJSON_Delete(copy->originals);
    cJSON_Delete(copy->real);
    cJSON_Delete(copy->origins);
    cJSON_Delete(copy->files);
    cJSON_Delete(copy->links);
    g_ptr_array_unref(copy->mounts);
    g_ptr_array_unref(copy->path);
    g_ptr_array_unref(copy->notes);
    g_free(copy);
}

const char *policy_copy_top(const PolicyCopy *copy)
{
    if (copy->project)
        return user_paths_project(copy->project);
    const char *top = copy->user->checkout.top;
    return top && !text_path_is_within(copy->user->home, top) ? top : NULL;
}

gboolean policy_copy_is_shared(const PolicyCopy *copy, const char *source)
{
    const char *top = policy_copy_top(copy);
    return top && own_files_track(top, source);
}

void policy_copy_add_text(PolicyCopy *copy, const char *path, const char *source, const char *text)
{
    g_autofree char *clean = policy_copy_is_shared(copy, source)
                                 ? g_strdup(text)
                                 : sanitiser_replace_credentials(copy->sanitiser, path, text);
    g_autofree char *mapped = user_paths_map_text(copy->user, clean);
    json_set_text(copy->files, path, mapped);
    json_set_text(copy->originals, path, text);
}

char *policy_copy_variable(PolicyCopy *copy, const char *name, const char *value)
{
    g_autofree char *shown = g_strconcat("$", name, NULL);
    gboolean is_json = value[strspn(value, " \t\n")] == '{';
    SettingsFilter filter = {.init = &copy->profile->init, .paths = copy->user};
    const char *why = settings_filter_judge_variable(&filter, name, is_json ? "" : value);
    notes_add(copy->notes, why ? NOTE_LACKS : NOTE_TOOK, shown,
              why ? why : "policy in the environment");
    if (why)
        return NULL;
    g_autofree char *as_file = g_strconcat(shown, is_json ? ".json" : "", NULL);
    g_autofree char *kept = sanitiser_drop_settings(copy->sanitiser, as_file, value);
    g_autofree char *clean = sanitiser_replace_credentials(copy->sanitiser, shown, kept);
    return user_paths_map_text(copy->user, clean);
}

char *policy_copy_script(const char *text, gboolean executable)
{
    return g_strdup(!executable && g_str_has_prefix(text, "#!") ? text + strcspn(text, "\n")
                                                                : text);
}

void policy_copy_mount(PolicyCopy *copy, const char *file)
{
    host_show_file(file, copy->mounts, copy->path);
    g_autofree char *whole = host_installation_of(file);
    g_autofree char *path = user_paths_to_target(copy->user, whole);
    if (!g_path_is_absolute(path))
        json_set_text(copy->links, path, whole);
}

char *policy_copy_read(const char *data, gsize len)
{
    g_autoptr(GString) text = g_string_new_len(data, (gssize)len);
    /* A target cannot hold a NUL, but a parser that refuses one refuses this too. */
    for (gsize at = strlen(text->str); at < len; at += strlen(text->str + at))
        text->str[at] = '\x01';
    g_autofree char *valid = g_utf8_make_valid(text->str, -1);
    g_autoptr(GRegex) regex = g_regex_new(PLACEHOLDER, G_REGEX_RAW, 0, NULL);
    return g_regex_replace(regex, valid, -1, 0, "{{ \\1", 0, NULL);
}

static void set_real(PolicyCopy *copy, const char *path, const char *text, gboolean executable)
{
    g_autofree char *script = policy_copy_script(text, executable);
    g_autofree char *mapped = user_paths_map_text(copy->user, script);
    json_set_text(copy->real, path, mapped);
}

void policy_copy_add_real(PolicyCopy *copy, const char *path, const char *source)
{
    g_autoptr(GMappedFile) file = copy->project ? g_mapped_file_new(source, FALSE, NULL) : NULL;
    if (!file)
        return;
    gsize len = g_mapped_file_get_length(file);
    const char *data = len ? g_mapped_file_get_contents(file) : "";
    gboolean is_text = len <= POLICY_COPY_MAX_SCRIPT_BYTES && g_utf8_validate_len(data, len, NULL);
    g_autofree char *text = is_text ? policy_copy_read(data, len) : text_sha256(data, len);
    set_real(copy, path, text, g_file_test(source, G_FILE_TEST_IS_EXECUTABLE));
}

/* NULL if it is no text. A byte order mark stays, since a harness may refuse the file for it, and
 * so does a script's CRLF, which stops it from running. */
static char *read_text(const FoundFile *file)
{
    gsize len = 0;
    const char *data = g_bytes_get_data(file->content, &len);
    if (len == 0)
        return g_strdup("");
    if (file->kind == POLICY_KIND_SUPPORT)
        return g_utf8_validate_len(data, len, NULL) ? policy_copy_read(data, len) : NULL;
    g_autofree char *read = policy_copy_read(data, len);
    GString *text = g_string_new(read);
    g_string_replace(text, "\r\n", "\n", 0);
    return g_string_free(text, FALSE);
}

static gboolean needs_mount(const FoundFile *file, const char *text)
{
    if (file->kind != POLICY_KIND_SUPPORT)
        return file->kind == POLICY_KIND_PACKAGE;
    return file->executable && !text;
}

static void add_mount(PolicyCopy *copy, const FoundFile *file)
{
    if (copy->project) {
        notes_add(copy->notes, NOTE_LACKS, file->name, "it is no text; list it under \"mounts\"");
        if (file->content)
            policy_copy_add_real(copy, file->name, file->path);
        return;
    }
    host_show_file(file->path, copy->mounts, copy->path);
    if (!g_path_is_absolute(file->name))
        json_set_text(copy->links, file->name, file->path);
}

/* By its own name if it only lies among a plugin's files, or by that of the file that it links to.
 */
static gboolean holds_credentials(const FoundFile *file)
{
    g_autofree char *real = realpath(file->path, NULL);
    if (!real || !file->content || !credential_is_file(real) ||
        (file->kind != POLICY_KIND_SUPPORT && credential_is_file(file->path)))
        return FALSE;
    /* What was found may be only a stand-in for it. */
    g_autoptr(GBytes) whole = document_read_file(real, NULL);
    return !whole || g_bytes_equal(whole, file->content);
}

/* What is to be copied of the file, or NULL. */
static char *select_text(PolicyCopy *copy, const FoundFile *file)
{
    if (file->problem || holds_credentials(file)) {
        notes_add(copy->notes, NOTE_LACKS, file->name,
                  file->problem ? file->problem : "it holds credentials");
        policy_copy_add_real(copy, file->name, file->path);
        return NULL;
    }
    g_autofree char *text = file->content ? read_text(file) : NULL;
    if (needs_mount(file, text))
        add_mount(copy, file);
    if (!text)
        return NULL;
    set_real(copy, file->name, text, file->executable || file->kind != POLICY_KIND_SUPPORT);
    /* A credential that one file names, even in a setting that is dropped, may stand bare in
     * another. */
    sanitiser_learn(copy->sanitiser, text);
    g_autofree char *why =
        g_strconcat(file->from_server ? "server" : policy_scope_names[file->scope],
                    file->plugin ? " plugin" : " policy", NULL);
    notes_add(copy->notes, NOTE_TOOK, file->name, why);
    /* A plugin's .mcp.json is settings too. */
    if (file->kind == POLICY_KIND_SUPPORT && !pattern_match(SETTINGS_IN_PLUGIN, file->name))
        return policy_copy_script(text, file->executable);
    return sanitiser_drop_settings(copy->sanitiser, file->name, text);
}

void policy_copy_add_found(PolicyCopy *copy, const GPtrArray *files)
{
    Folders folders = user_paths_folders(copy->user);
    g_autoptr(cJSON) texts = cJSON_CreateObject();
    ARRAY_EACH (const FoundFile, file, files) {
        g_autofree char *text = select_text(copy, file);
        if (!text)
            continue;
        json_set_text(texts, file->name, text);
        g_autofree char *expanded = folders_expand(&folders, file->name);
        g_autofree char *usual = g_canonicalize_filename(expanded, NULL);
        if (!g_str_equal(usual, file->path))
            json_set_text(copy->origins, file->name, file->path);
    }
    ARRAY_EACH (const FoundFile, file, files) {
        const cJSON *text = json_member(texts, file->name);
        if (text)
            policy_copy_add_text(copy, file->name, file->path, text->valuestring);
    }
}
