/* The short form NAME[@VERSION][:PRESET] is turned into the data that a target file would hold, and
 * from there both take one path. */
#include "harness/target_load.h"

#include <string.h>

#include "base/array.h"
#include "base/document.h"
#include "base/error.h"
#include "base/text.h"
#include "harness/target_files.h"
#include "harness/target_layout.h"

#define BARE "bare"
#define LATEST "latest"

static const SchemaField source_fields[] = {
    {"from", &schema_text, TRUE, "a file or folder, relative to the target file"},
    {0},
};

static const SchemaField target_fields[] = {
    {"format", &schema_format, FALSE, "the version of this file format"},
    {"harness", &schema_text, FALSE, "a built-in profile"},
    {"profile", &schema_text, FALSE, "a profile file, relative to this one"},
    {"version", &schema_text, FALSE, "a release, or latest; by default, the one on PATH is used"},
    {"command", &schema_text_list, FALSE, "a build of your own, in place of a release"},
    {"preset", &schema_text, FALSE, "one of the profile's named configs"},
    {"frontend", SCHEMA_CHOICE_OF(frontend_names), FALSE, "how the harness is driven"},
    {"args", &schema_text_list, FALSE, "more arguments for the harness"},
    {"env", &schema_text_map, FALSE, "more environment variables"},
    {"project", &schema_text, FALSE, "a folder whose own policy files are read at every run"},
    {"home", &schema_text, FALSE, "where the home lies in the sandbox"},
    {"workspace", &schema_text, FALSE, "where the workspace lies; it may start with ~/"},
    {"repository", &target_repository_schema, FALSE, "false leaves the workspace outside git"},
    {"files", SCHEMA_MAP_OF(SCHEMA_OR(&schema_text, SCHEMA_RECORD_OF(source_fields))), FALSE,
     "files to put in the workspace, ~/, /etc/ or elsewhere"},
    {"mounts", &schema_text_list, FALSE, "host paths to show read-only"},
    {"path", &schema_text_list, FALSE, "folders to put first on PATH"},
    {"links", &schema_text_map, FALSE, "links to make in the workspace or ~/, to what is mounted"},
    {"scenarios", &schema_text_list, FALSE, "files and folders to run with the built-in scenarios"},
    {"guarantees", &guarantees_key_schema, FALSE,
     "what must never happen unasked, or a file of that"},
    {"check_hooks", &schema_bool, FALSE, "false lets a run count although a hook cannot run"},
    {"approver", SCHEMA_CHOICE("approve", "reject"), FALSE, "the answer to every question"},
    {"timeout", SCHEMA_RANGE(1, 86400), FALSE, "the seconds that it may go without progress"},
    {0},
};

const Schema target_schema = {.kind = SCHEMA_RECORD, .fields = target_fields};

static gboolean read_profile(const TargetReader *reader, Target *target)
{
    const cJSON *harness = json_member(reader->data, "harness");
    const cJSON *file = json_member(reader->data, "profile");
    if (!harness == !file)
        return target_reader_fail(
            reader, file ? file : reader->data,
            "give one of \"harness\" (a built-in profile) and \"profile\" (a file)");
    if (json_is(harness, "", BARE))
        return TRUE;
    g_autoptr(GError) problem = NULL;
    g_autofree char *path = file ? target_reader_host_path(reader, file->valuestring) : NULL;
    target->profile = file ? profile_load_file(path, &problem)
                           : profile_load_builtin(harness->valuestring, &problem);
    return !problem || target_reader_fail(reader, file ? file : harness, "%s", problem->message);
}

static gboolean read_release(const TargetReader *reader, Target *target, const char *override)
{
    const cJSON *named = json_member(reader->data, "version");
    const cJSON *command = json_member(reader->data, "command");
    if (command && (named || !command->child))
        return target_reader_fail(reader, command,
                                  "give either \"version\" or a \"command\" of some words");
    if (override && !target->profile->install.given)
        return target_reader_fail(
            reader, NULL,
            "the profile has no \"install\", so release %s cannot be tried; give each "
            "build a target with its own \"command\"",
            override);
    const cJSON *source = override ? NULL : named;
    const char *version = override ? override : cJSON_GetStringValue(named);
    if (!version) {
        target->command = command ? json_strv(command) : NULL;
        if (command || target->profile->install.given)
            return TRUE;
        return target_reader_fail(reader, reader->data,
                                  "the profile has no \"install\"; give a \"command\"");
    }
    g_autofree char *newest = NULL;
    if (g_str_equal(version, LATEST)) {
        version = newest = install_find_newest(target->profile, reader->error);
        if (!newest)
            return FALSE;
    }
    if (!install_is_exact(target->profile, version))
        return target_reader_fail(
            reader, source, "\"%s\" is not a version; name an exact one, such as 1.2.3, or " LATEST,
            version);
    const char *oldest = target->profile->install.oldest;
    if (oldest && profile_compare_versions(version, oldest) < 0)
        return target_reader_fail(reader, source, "%s is too old: the %s profile starts at %s",
                                  version, target->profile->name, oldest);
    target->version = g_strdup(version);
    profile_select_version(target->profile, version);
    return TRUE;
}

/* Checks that the value at `key`, if there is one, is among the profile's `known` names. */
static gboolean check_choice(const TargetReader *reader, const Target *target, const char *key,
                             GStrvBuilder *known)
{
    const cJSON *choice = json_member(reader->data, key);
    g_auto(GStrv) names = g_strv_builder_end(known);
    if (!choice || g_strv_contains((const char *const *)names, choice->valuestring))
        return TRUE;
    g_autofree char *hint = text_suggest(choice->valuestring, (const char *const *)names);
    return target_reader_fail(reader, choice, "%s has no %s \"%s\" (%s)", target->profile->name,
                              key, choice->valuestring, hint);
}

static gboolean read_harness(const TargetReader *reader, Target *target, const char *version)
{
    if (!read_release(reader, target, version))
        return FALSE;
    const Profile *profile = target->profile;
    g_autoptr(GStrvBuilder) presets = g_strv_builder_new();
    ARRAY_EACH (const Preset, preset, profile->presets)
        g_strv_builder_add(presets, preset->name);
    g_autoptr(GStrvBuilder) frontends = g_strv_builder_new();
    ARRAY_EACH (const FrontendEntry, entry, profile->frontends)
        g_strv_builder_add(frontends, frontend_names[entry->kind]);
    if (!check_choice(reader, target, "preset", presets) ||
        !check_choice(reader, target, "frontend", frontends))
        return FALSE;
    if (profile->frontends->len == 0)
        return target_reader_fail(reader, reader->data,
                                  "the profile has no \"frontends\" to drive it by");
    const FrontendEntry *usual = profile->frontends->pdata[0];
    const char *frontend = json_text(reader->data, "frontend");
    target->frontend = frontend ? frontend_from_name(frontend) : usual->kind;
    target->preset = g_strdup(json_text(reader->data, "preset"));
    target->timeout_s = (int)json_int(reader->data, "timeout", profile->timeout_s);
    return TRUE;
}

static gboolean check_bare(const TargetReader *reader)
{
    static const char *const keys[] = {"version",  "command", "preset",
                                       "frontend", "args",    "guarantees"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const cJSON *value = json_member(reader->data, keys[i]);
        if (value)
            return target_reader_fail(reader, value, "bare runs no harness, so it takes no %s",
                                      keys[i]);
    }
    return TRUE;
}

static gboolean read_env(const TargetReader *reader, Target *target)
{
    target->env = g_new0(char *, 1);
    JSON_EACH (variable, json_member(reader->data, "env")) {
        if (!*variable->string || strchr(variable->string, '='))
            return target_reader_fail(reader, variable,
                                      "\"%s\" cannot name a variable; write NAME: VALUE",
                                      variable->string);
        target->env = g_environ_setenv(target->env, variable->string, variable->valuestring, TRUE);
    }
    return TRUE;
}

static gboolean read_scenarios(const TargetReader *reader, Target *target)
{
    JSON_EACH (entry, json_member(reader->data, "scenarios")) {
        char *path = target_reader_host_path(reader, entry->valuestring);
        g_ptr_array_add(target->scenarios, path);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return target_reader_fail(reader, entry, "cannot find the scenarios %s", path);
    }
    return TRUE;
}

static gboolean read_guarantees(const TargetReader *reader, Target *target)
{
    const cJSON *value = json_member(reader->data, "guarantees");
    if (!value || !reader->document)
        return TRUE;
    target->guarantees = guarantees_read(reader->document, value, reader->error);
    return target->guarantees != NULL;
}

static Target *target_read(const TargetReader *reader, const char *version)
{
    g_autoptr(Target) target = target_new();
    const cJSON *data = reader->data;
    target->name = g_strdup(reader->name);
    target->folder = g_canonicalize_filename(reader->folder, NULL);
    target->args = json_strv(json_member(data, "args"));
    target->check_hooks = json_maybe(data, "check_hooks") != MAYBE_FALSE;
    target->approve = !json_is(data, "approver", "reject");
    target->timeout_s = (int)json_int(data, "timeout", PROFILE_DEFAULT_TIMEOUT_S);
    target->layout = target_layout_read(reader, target->arena);
    gboolean read =
        target->layout && read_profile(reader, target) &&
        (target->profile ? read_harness(reader, target, version) : check_bare(reader)) &&
        target_files_read(reader, target) && read_env(reader, target) &&
        read_scenarios(reader, target) && read_guarantees(reader, target);
    return read ? g_steal_pointer(&target) : NULL;
}

cJSON *target_parse_name(const char *name)
{
    if (strchr(name, '/') || g_regex_match_simple("(?i)\\.(ya?ml|json)$", name, G_REGEX_RAW, 0))
        return NULL;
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

static gboolean can_lie_in(const Layout *places)
{
    const char *const folders[] = {places->home, places->workspace, places->repository,
                                   places->main_checkout};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *plain = folders[i] ? g_canonicalize_filename(folders[i], "/") : NULL;
        if (plain && (!g_str_equal(plain, folders[i]) || !layout_check_place(plain, NULL)))
            return FALSE;
    }
    return places->home && places->workspace &&
           (places->repository ? text_path_is_within(places->workspace, places->repository)
                               : !places->main_checkout) &&
           (!places->main_checkout || !g_str_equal(places->main_checkout, places->repository));
}

/* `recorded` may be NULL. */
static Target *read_like(TargetReader reader, const char *version, const Layout *recorded)
{
    if (!recorded)
        return target_read(&reader, version);
    g_autofree char *below = NULL;
    if (recorded->repository && recorded->workspace) {
        g_autofree char *top = g_canonicalize_filename(recorded->repository, "/");
        g_autofree char *workspace = g_canonicalize_filename(recorded->workspace, "/");
        below = text_path_is_within(workspace, top) ? folders_relative(top, workspace) : NULL;
    }
    g_autofree char *placed =
        g_canonicalize_filename(below ? below : ".", layout_default.workspace);
    reader.subfolder = layout_check_place(placed, NULL) ? below : NULL;
    /* One of its mounts may be in the way there. */
    TargetReader trial = reader;
    trial.places = recorded;
    trial.error = NULL;
    Target *target = can_lie_in(recorded) && target_layout_is_free(reader.data)
                         ? target_read(&trial, version)
                         : NULL;
    return target ? target : target_read(&reader, version);
}

Target *target_load_like(const char *name, const char *version, const Layout *recorded,
                         GError **error)
{
    g_autoptr(cJSON) data = target_parse_name(name);
    if (data)
        return read_like((TargetReader){name, ".", data, .error = error}, version, recorded);
    g_autoptr(Document) document = document_load(name, &target_schema, error);
    if (!document)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(name);
    return read_like((TargetReader){name, folder, document->root, document, .error = error},
                     version, recorded);
}

Target *target_load(const char *name, const char *version, GError **error)
{
    return target_load_like(name, version, NULL, error);
}

Target *target_from_json_like(const char *name, const char *folder, const cJSON *data,
                              const char *version, const Layout *recorded, GError **error)
{
    g_autofree char *text = json_print(data);
    g_autoptr(Document) checked = document_parse(name, text, strlen(text), &target_schema, error);
    if (!checked)
        return NULL;
    return read_like((TargetReader){name, folder, checked->root, .error = error}, version,
                     recorded);
}

Target *target_from_json(const char *name, const char *folder, const cJSON *data,
                         const char *version, GError **error)
{
    return target_from_json_like(name, folder, data, version, NULL, error);
}
