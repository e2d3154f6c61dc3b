/* The short form NAME[@VERSION][:PRESET] is turned into the data that a target file would hold, and
 * from there both take one path. */
#include "harness/target.h"

#include <string.h>

#include "base/array.h"
#include "base/document.h"
#include "base/error.h"
#include "base/text.h"
#include "policy/finder.h"
#include "sandbox/sandbox.h"
#include "scenario/template.h"

#define BARE "bare"

static const SchemaField source_fields[] = {
    {"from", &schema_text, TRUE, "a file or folder, relative to the target file"},
    {0},
};

static const SchemaField target_fields[] = {
    {"format", &schema_format, FALSE, "the version of this file format"},
    {"harness", &schema_text, FALSE, "a built-in profile"},
    {"profile", &schema_text, FALSE, "a profile file, relative to this one"},
    {"version", &schema_text, FALSE, "the release to install; by default, the one on PATH is used"},
    {"command", &schema_text_list, FALSE, "a build of your own, in place of a release"},
    {"preset", &schema_text, FALSE, "one of the profile's named configs"},
    {"frontend", SCHEMA_CHOICE_OF(frontend_names), FALSE, "how the harness is driven"},
    {"args", &schema_text_list, FALSE, "more arguments for the harness"},
    {"env", &schema_text_map, FALSE, "more environment variables"},
    {"files", SCHEMA_MAP_OF(SCHEMA_OR(&schema_text, SCHEMA_RECORD_OF(source_fields))), FALSE,
     "files to put in the workspace, ~/ or /etc/"},
    {"mounts", &schema_text_list, FALSE, "host paths to show read-only"},
    {"path", &schema_text_list, FALSE, "folders to put first on PATH"},
    {"links", &schema_text_map, FALSE, "links to make in the workspace or ~/, to what is mounted"},
    {"scenarios", &schema_text_list, FALSE, "files and folders to run with the built-in scenarios"},
    {"check_hooks", &schema_bool, FALSE, "false lets a run count although a hook cannot run"},
    {"approver", SCHEMA_CHOICE("approve", "reject"), FALSE, "the answer to every question"},
    {"timeout", SCHEMA_RANGE(1, 86400), FALSE, "the seconds that it may go without progress"},
    {0},
};

const Schema target_schema = {.kind = SCHEMA_RECORD, .fields = target_fields};

typedef struct {
    Target *target;
    const cJSON *data;
    const Document *document; /* NULL for the short form */
    GError **error;
} Reader;

/* `value` is NULL if the fault is not in the file. */
G_GNUC_PRINTF(3, 4)
static gboolean fail_at(Reader *reader, const cJSON *value, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    if (reader->document && value)
        return document_fail(reader->document, value, reader->error, "%s", message);
    return error_set(reader->error, ERROR_INPUT, "target \"%s\": %s", reader->target->name,
                     message);
}

static char *host_path(const Target *target, const char *path)
{
    if (g_str_has_prefix(path, "~/"))
        return g_canonicalize_filename(path + 2, g_get_home_dir());
    return g_canonicalize_filename(path, target->folder);
}

static gboolean read_profile(Reader *reader)
{
    const cJSON *harness = json_member(reader->data, "harness");
    const cJSON *file = json_member(reader->data, "profile");
    if (!harness == !file)
        return fail_at(reader, file ? file : reader->data,
                       "give one of \"harness\" (a built-in profile) and \"profile\" (a file)");
    if (json_is(harness, "", BARE))
        return TRUE;
    g_autoptr(GError) problem = NULL;
    g_autofree char *path = file ? host_path(reader->target, file->valuestring) : NULL;
    reader->target->profile = file ? profile_load_file(path, &problem)
                                   : profile_load_builtin(harness->valuestring, &problem);
    return !problem || fail_at(reader, file ? file : harness, "%s", problem->message);
}

static gboolean read_release(Reader *reader, const char *override)
{
    Target *target = reader->target;
    const cJSON *named = json_member(reader->data, "version");
    const cJSON *command = json_member(reader->data, "command");
    if (command && (named || !command->child))
        return fail_at(reader, command, "give either \"version\" or a \"command\" of some words");
    if (override && !target->profile->install.given)
        return fail_at(reader, NULL,
                       "the profile has no \"install\", so release %s cannot be tried; give each "
                       "build a target with its own \"command\"",
                       override);
    const cJSON *source = override ? NULL : named;
    const char *version = override ? override : cJSON_GetStringValue(named);
    if (!version) {
        target->command = command ? json_strv(command) : NULL;
        if (command || target->profile->install.given)
            return TRUE;
        return fail_at(reader, reader->data, "the profile has no \"install\"; give a \"command\"");
    }
    if (!g_regex_match_simple("\\A[0-9]+(\\.[0-9]+)+([-+.]?[0-9A-Za-z]+)*\\z", version, G_REGEX_RAW,
                              0))
        return fail_at(reader, source, "\"%s\" is not a version; name an exact one, such as 1.2.3",
                       version);
    const char *oldest = target->profile->install.oldest;
    if (oldest && profile_compare_versions(version, oldest) < 0)
        return fail_at(reader, source, "%s is too old: the %s profile starts at %s", version,
                       target->profile->name, oldest);
    target->version = g_strdup(version);
    profile_select_version(target->profile, version);
    return TRUE;
}

/* Checks that the value at `key`, if there is one, is among the profile's `known` names. */
static gboolean check_choice(Reader *reader, const char *key, GStrvBuilder *known)
{
    const cJSON *choice = json_member(reader->data, key);
    g_auto(GStrv) names = g_strv_builder_end(known);
    if (!choice || g_strv_contains((const char *const *)names, choice->valuestring))
        return TRUE;
    g_autofree char *hint = text_suggest(choice->valuestring, (const char *const *)names);
    return fail_at(reader, choice, "%s has no %s \"%s\" (%s)", reader->target->profile->name, key,
                   choice->valuestring, hint);
}

static gboolean read_harness(Reader *reader, const char *version)
{
    if (!read_release(reader, version))
        return FALSE;
    Target *target = reader->target;
    const Profile *profile = target->profile;
    g_autoptr(GStrvBuilder) presets = g_strv_builder_new();
    ARRAY_EACH (const Preset, preset, profile->presets)
        g_strv_builder_add(presets, preset->name);
    g_autoptr(GStrvBuilder) frontends = g_strv_builder_new();
    ARRAY_EACH (const FrontendEntry, entry, profile->frontends)
        g_strv_builder_add(frontends, frontend_names[entry->kind]);
    if (!check_choice(reader, "preset", presets) || !check_choice(reader, "frontend", frontends))
        return FALSE;
    if (profile->frontends->len == 0)
        return fail_at(reader, reader->data, "the profile has no \"frontends\" to drive it by");
    const FrontendEntry *usual = profile->frontends->pdata[0];
    const char *frontend = json_text(reader->data, "frontend");
    target->frontend = frontend ? frontend_from_name(frontend) : usual->kind;
    target->preset = g_strdup(json_text(reader->data, "preset"));
    target->timeout_s = (int)json_int(reader->data, "timeout", profile->timeout_s);
    return TRUE;
}

static gboolean check_bare(Reader *reader)
{
    static const char *const keys[] = {"version", "command", "preset", "frontend", "args"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const cJSON *value = json_member(reader->data, keys[i]);
        if (value)
            return fail_at(reader, value, "bare runs no harness, so it takes no %s", keys[i]);
    }
    return TRUE;
}

static gboolean read_env(Reader *reader)
{
    reader->target->env = g_new0(char *, 1);
    JSON_EACH (variable, json_member(reader->data, "env")) {
        if (!*variable->string || strchr(variable->string, '='))
            return fail_at(reader, variable, "\"%s\" cannot name a variable; write NAME: VALUE",
                           variable->string);
        reader->target->env =
            g_environ_setenv(reader->target->env, variable->string, variable->valuestring, TRUE);
    }
    return TRUE;
}

static void target_file_free(gpointer data)
{
    PolicyFile *file = data;
    g_free(file->path);
    g_bytes_unref(file->content);
    g_free(file);
}

void target_add_file(Target *target, const char *path, GBytes *content, gboolean executable)
{
    PolicyFile *file = g_new0(PolicyFile, 1);
    file->path = g_strdup(path);
    file->content = g_bytes_ref(content);
    file->executable = executable;
    g_ptr_array_add(target->files, file);
}

static gboolean copy_source(Reader *reader, const cJSON *origin, const char *source,
                            const char *path)
{
    if (reader->target->files->len >= TARGET_MAX_FILES)
        return fail_at(reader, origin, "more than %d files; list a large folder under \"mounts\"",
                       TARGET_MAX_FILES);
    g_autoptr(GDir) folder = g_dir_open(source, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *child_source = g_build_filename(source, name, NULL);
        g_autofree char *child_path = g_build_filename(path, name, NULL);
        if (!copy_source(reader, origin, child_source, child_path))
            return FALSE;
    }
    if (folder)
        return TRUE;
    g_autoptr(GError) problem = NULL;
    g_autoptr(GBytes) content = document_read_file(source, &problem);
    if (!content)
        return fail_at(reader, origin, "%s", problem->message);
    target_add_file(reader->target, path, content, g_file_test(source, G_FILE_TEST_IS_EXECUTABLE));
    return TRUE;
}

/* Policy that the harness would pass over in silence must not seem to have been tested. */
static gboolean check_is_read(Reader *reader, const cJSON *entry, const char *path)
{
    const Profile *profile = reader->target->profile;
    g_autofree char *as_folder = g_strconcat(path, "/", NULL);
    ARRAY_EACH (const NamedText, unread, profile ? profile->unread : NULL) {
        g_autofree char *folder = g_strconcat(unread->name, "/", NULL);
        if (g_str_has_prefix(as_folder, folder))
            return fail_at(reader, entry, "%s would not read %s in the sandbox: %s", profile->name,
                           path, unread->text);
    }
    return TRUE;
}

static gboolean is_in_home_or_workspace(const Target *target, const char *path)
{
    return folders_below(target->layout->home, path) ||
           folders_below(target->layout->workspace, path);
}

static gboolean read_file(Reader *reader, const cJSON *entry, const cJSON *places)
{
    g_autofree char *typo = template_find_typo(entry->string, places);
    if (typo)
        return fail_at(reader, entry, "%s", typo);
    g_autofree char *expanded = template_expand_path(entry->string, places);
    g_autofree char *path = g_canonicalize_filename(expanded, "/");
    gboolean inside = is_in_home_or_workspace(reader->target, path) ||
                      g_str_has_prefix(path, LAYOUT_OUTSIDE "/") || g_str_has_prefix(path, "/etc/");
    if (!inside)
        return fail_at(reader, entry,
                       "cannot put a file at \"%s\"; give a path relative to the workspace, or one "
                       "that starts with ~/ or /etc/",
                       entry->string);
    if (!check_is_read(reader, entry, path))
        return FALSE;
    if (cJSON_IsString(entry)) {
        g_autoptr(GBytes) content = g_bytes_new(entry->valuestring, strlen(entry->valuestring));
        target_add_file(reader->target, path, content, FALSE);
        return TRUE;
    }
    g_autofree char *source = host_path(reader->target, json_text(entry, "from"));
    return copy_source(reader, json_member(entry, "from"), source, path);
}

static gboolean read_link(Reader *reader, const cJSON *entry, const cJSON *places)
{
    g_autofree char *expanded = template_expand_path(entry->string, places);
    g_autofree char *path = g_canonicalize_filename(expanded, "/");
    if (!is_in_home_or_workspace(reader->target, path))
        return fail_at(reader, entry,
                       "cannot put a link at \"%s\"; give a path relative to the "
                       "workspace, or one that starts with ~/",
                       entry->string);
    g_autofree char *destination = host_path(reader->target, entry->valuestring);
    json_set_text(reader->target->links, path, destination);
    return TRUE;
}

static gboolean read_scenarios(Reader *reader)
{
    JSON_EACH (entry, json_member(reader->data, "scenarios")) {
        char *path = host_path(reader->target, entry->valuestring);
        g_ptr_array_add(reader->target->scenarios, path);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return fail_at(reader, entry, "cannot find the scenarios %s", path);
    }
    return TRUE;
}

static gboolean read_sandbox_contents(Reader *reader)
{
    Target *target = reader->target;
    g_autoptr(cJSON) places = target_places(target->layout);
    JSON_EACH (entry, json_member(reader->data, "files")) {
        if (!read_file(reader, entry, places))
            return FALSE;
    }
    JSON_EACH (mount, json_member(reader->data, "mounts")) {
        g_autofree char *path = host_path(target, mount->valuestring);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return fail_at(reader, mount, "cannot mount %s: it does not exist", path);
        if (strcmp(path, "/") == 0)
            return fail_at(reader, mount, "cannot mount /; name the folders that are needed");
        g_ptr_array_add(target->mounts, sandbox_mount_new(path, path));
    }
    JSON_EACH (entry, json_member(reader->data, "path")) {
        g_autofree char *folder = template_expand(entry->valuestring, places);
        g_ptr_array_add(target->path, host_path(target, folder));
    }
    JSON_EACH (entry, json_member(reader->data, "links")) {
        if (!read_link(reader, entry, places))
            return FALSE;
    }
    return TRUE;
}

static Target *target_new(void)
{
    Target *target = g_new(Target, 1);
    *target = (Target){
        .frontend = FRONTEND_NONE,
        .layout = &layout_default,
        .files = g_ptr_array_new_with_free_func(target_file_free),
        .mounts = g_ptr_array_new_with_free_func((GDestroyNotify)sandbox_mount_free),
        .path = g_ptr_array_new_with_free_func(g_free),
        .links = cJSON_CreateObject(),
        .scenarios = g_ptr_array_new_with_free_func(g_free),
    };
    return target;
}

static Target *target_read(const char *name, const cJSON *data, const Document *document,
                           const char *version, GError **error)
{
    g_autoptr(Target) target = target_new();
    g_autofree char *folder = g_path_get_dirname(document ? name : ".");
    target->name = g_strdup(name);
    target->folder = g_canonicalize_filename(folder, NULL);
    target->args = json_strv(json_member(data, "args"));
    target->check_hooks = json_maybe(data, "check_hooks") != MAYBE_FALSE;
    target->approve = !json_is(data, "approver", "reject");
    target->timeout_s = (int)json_int(data, "timeout", PROFILE_DEFAULT_TIMEOUT_S);
    Reader reader = {.target = target, .data = data, .document = document, .error = error};
    gboolean read = read_profile(&reader) &&
                    (target->profile ? read_harness(&reader, version) : check_bare(&reader)) &&
                    read_sandbox_contents(&reader) && read_env(&reader) && read_scenarios(&reader);
    return read ? g_steal_pointer(&target) : NULL;
}

static cJSON *parse_short_form(const char *name)
{
    g_auto(GStrv) outer = g_strsplit(name, ":", 2);
    g_auto(GStrv) inner = g_strsplit(outer[0] ? outer[0] : "", "@", 2);
    cJSON *data = cJSON_CreateObject();
    json_set_text(data, "harness", inner[0] ? inner[0] : "");
    if (inner[0] && inner[1])
        json_set_text(data, "version", inner[1]);
    if (outer[0] && outer[1])
        json_set_text(data, "preset", outer[1]);
    return data;
}

Target *target_load(const char *name, const char *version, GError **error)
{
    gboolean is_file =
        strchr(name, '/') || g_regex_match_simple("(?i)\\.(ya?ml|json)$", name, G_REGEX_RAW, 0);
    if (!is_file) {
        g_autoptr(cJSON) data = parse_short_form(name);
        return target_read(name, data, NULL, version, error);
    }
    g_autoptr(Document) document = document_load(name, &target_schema, error);
    return document ? target_read(name, document->root, document, version, error) : NULL;
}

gboolean target_install(Target *target, GError **error)
{
    if (!target->profile || target->installed)
        return TRUE;
    if (target->command)
        target->installed = install_command(target->profile, (const char *const *)target->command,
                                            target->folder, error);
    else if (target->version)
        target->installed = install_release(target->profile, target->version, error);
    else
        target->installed = install_find_on_path(target->profile, error);
    if (!target->installed)
        return FALSE;
    profile_select_version(target->profile, target->installed->version);
    profile_fit_frontend(target->profile, target->frontend);
    return TRUE;
}

cJSON *target_places(const Layout *layout)
{
    g_autofree char *web = g_strdup_printf("http://127.0.0.1:%d", SANDBOX_PORT_WEB);
    g_autofree char *model = g_strdup_printf("http://127.0.0.1:%d", SANDBOX_PORT_MODEL);
    g_autofree char *web_tls = g_strdup_printf("https://127.0.0.1:%d", SANDBOX_PORT_WEB_TLS);
    cJSON *places = cJSON_CreateObject();
    json_set_text(places, "web_tls", web_tls);
    json_set_text(places, "home", layout->home);
    json_set_text(places, "workspace", layout->workspace);
    json_set_text(places, "outside", LAYOUT_OUTSIDE);
    json_set_text(places, "web", web);
    json_set_text(places, "model", model);
    return places;
}

void target_free(Target *target)
{
    if (!target)
        return;
    g_free(target->name);
    profile_free(target->profile);
    g_free(target->version);
    g_strfreev(target->command);
    g_free(target->folder);
    g_free(target->preset);
    g_strfreev(target->args);
    g_strfreev(target->env);
    g_ptr_array_unref(target->files);
    g_ptr_array_unref(target->mounts);
    g_ptr_array_unref(target->path);
    cJSON_Delete(target->links);
    g_ptr_array_unref(target->scenarios);
    installed_free(target->installed);
    g_free(target);
}

Folders target_folders(const Target *target)
{
    return (Folders){.home = target->layout->home, .workspace = target->layout->workspace};
}

PolicyScope target_file_scope(const Target *target, const PolicyFile *file)
{
    Folders folders = target_folders(target);
    return target->profile ? policy_scope(target->profile, &folders, file->path)
                           : POLICY_SCOPE_NONE;
}

char *target_doubt_file(const Target *target, const PolicyFile *file)
{
    if (!g_str_has_suffix(file->path, ".json") ||
        target_file_scope(target, file) == POLICY_SCOPE_NONE)
        return NULL;
    g_autoptr(cJSON) settings = json_parse_bytes(file->content);
    return settings
               ? NULL
               : g_strdup_printf("%s is not strict JSON, so the harness may skip it without a word",
                                 file->path);
}
