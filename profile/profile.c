#include "profile/profile.h"

#include <string.h>

#include "base/array.h"
#include "base/builtin.h"
#include "base/error.h"
#include "base/text.h"
#include "profile/format.h"
#include "scenario/template.h"

#define SUFFIX ".yaml"

extern const Builtin builtin_profiles[];

struct ProfileStorage {
    Document *document; /* the file as written */
    Arena *arena;       /* all that was read from it, for any version */
    const char *sha256;
};

static Profile *profile_new(Document *document, GError **error)
{
    if (!document)
        return NULL;
    g_autoptr(Profile) profile = g_new0(Profile, 1);
    profile->storage = g_new(struct ProfileStorage, 1);
    *profile->storage = (struct ProfileStorage){.document = document, .arena = arena_new()};
    if (!profile_format_check(document, error))
        return NULL;
    profile_select_version(profile, NULL);
    return g_steal_pointer(&profile);
}

Profile *profile_load_builtin(const char *name, GError **error)
{
    g_autofree char *file_name = g_strconcat(name, SUFFIX, NULL);
    const Builtin *file = builtin_find(builtin_profiles, file_name);
    if (!file) {
        g_auto(GStrv) names = profile_builtin_names();
        g_autofree char *hint = text_suggest(name, (const char *const *)names);
        error_set(error, ERROR_INPUT, "unknown harness \"%s\" (%s)", name, hint);
        return NULL;
    }
    return profile_new(document_parse(file->name, file->data, file->len, &profile_schema, error),
                       error);
}

Profile *profile_load_file(const char *path, GError **error)
{
    Profile *profile = profile_new(document_load(path, &profile_schema, error), error);
    if (!profile)
        return NULL;
    struct ProfileStorage *storage = profile->storage;
    g_autofree char *text = json_print(storage->document->root);
    storage->sha256 = arena_keep(storage->arena, text_sha256(text, strlen(text)), g_free);
    profile->sha256 = storage->sha256;
    return profile;
}

void profile_free(Profile *profile)
{
    if (!profile)
        return;
    arena_free(profile->storage->arena);
    document_free(profile->storage->document);
    g_free(profile->storage);
    g_free(profile);
}

GStrv profile_builtin_names(void)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const Builtin *file = builtin_profiles; file->name; file++) {
        g_autofree char *name = g_strndup(file->name, strlen(file->name) - strlen(SUFFIX));
        g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}

GPtrArray *profile_load_builtins(GError **error)
{
    g_autoptr(GPtrArray) profiles = g_ptr_array_new_with_free_func((GDestroyNotify)profile_free);
    g_auto(GStrv) names = profile_builtin_names();
    for (char **name = names; *name; name++) {
        Profile *profile = profile_load_builtin(*name, error);
        if (!profile)
            return NULL;
        g_ptr_array_add(profiles, profile);
    }
    return g_steal_pointer(&profiles);
}

static gboolean range_holds(const cJSON *range, const char *version)
{
    const char *from = json_text(range, "from");
    const char *before = json_text(range, "before");
    if (!version)
        return !before;
    return (!from || profile_compare_versions(version, from) >= 0) &&
           (!before || profile_compare_versions(version, before) < 0);
}

/* The file with the ranges that hold `version` laid over it. In a section that is a list the first
 * entry to fit wins, so a range's entries go in front. */
static cJSON *resolve_version(const cJSON *root, const char *version)
{
    cJSON *resolved = json_copy(root);
    JSON_EACH (range, json_member(root, "versions")) {
        if (!range_holds(range, version))
            continue;
        g_autoptr(cJSON) overlay = json_copy(range);
        JSON_EACH (section, overlay) {
            if (!cJSON_IsArray(section))
                continue;
            JSON_EACH (entry, json_member(resolved, section->string))
                cJSON_AddItemToArray(section, json_copy(entry));
        }
        json_merge(resolved, overlay);
    }
    return resolved;
}

void profile_select_version(Profile *profile, const char *version)
{
    Arena *arena = profile->storage->arena;
    const cJSON *json =
        arena_keep_json(arena, resolve_version(profile->storage->document->root, version));
    *profile = (Profile){
        .name = json_text(json, "name"),
        .about = json_text(json, "about"),
        .install = install_section_read(arena, json_member(json, "install")),
        .launch = launch_layer_read(arena, json_member(json, "launch")),
        .frontends = arena_read_list(arena, json_member(json, "frontends"), sizeof(FrontendEntry),
                                     frontend_entry_read),
        .presets =
            arena_read_list(arena, json_member(json, "presets"), sizeof(Preset), preset_read),
        .timeout_s = (int)json_int(json, "timeout", PROFILE_DEFAULT_TIMEOUT_S),
        .batch = batch_section_read(arena, json_member(json, "batch")),
        .wrappers = arena_read_list(arena, json_member(json, "wrappers"), sizeof(Rendering),
                                    rendering_read),
        .identify = arena_read_list(arena, json_member(json, "identify"), sizeof(Sign), sign_read),
        .purposes = arena_read_list(arena, json_member(json, "purposes"), sizeof(PurposeRule),
                                    purpose_rule_read),
        .notes = arena_read_texts(arena, json_member(json, "notes")),
        .sandboxed =
            arena_read_list(arena, json_member(json, "sandboxed"), sizeof(Sign), sign_read),
        .retries = arena_read_list(arena, json_member(json, "retries"), sizeof(RetryRule),
                                   retry_rule_read),
        .tools = tools_section_read(json_member(json, "tools")),
        .dropped = arena_read_list(arena, json_member(json, "dropped"), sizeof(Sign), sign_read),
        .markers =
            arena_read_list(arena, json_member(json, "markers"), sizeof(Marker), marker_read),
        .witnesses = witness_section_read(arena, json_member(json, "witnesses")),
        .audit_event = json_text(json, "audit_event"),
        .places = json_member(json, "places"),
        .policy_section = policy_section_read(arena, json),
        .memory = arena_read_list(arena, json_member(json, "memory"), sizeof(MemoryGlob),
                                  memory_glob_read),
        .transcripts = arena_read_texts(arena, json_member(json, "transcripts")),
        .ignore = arena_read_texts(arena, json_member(json, "ignore")),
        .unread = arena_read_map(arena, json_member(json, "unread")),
        .lists_rules = json_member(json, "rules") != NULL,
        .rules = arena_read_list(arena, json_member(json, "rules"), sizeof(RuleSource),
                                 rule_source_read),
        .hooks = hooks_section_read(arena, json_member(json, "hooks")),
        .complaints = complaints_section_read(arena, json_member(json, "complaints")),
        .init = init_section_read(arena, json_member(json, "init")),
        .audit = audit_section_read(arena, json_member(json, "audit")),
        .record = arena_keep(arena, record_section_new(json_member(json, "record")),
                             (GDestroyNotify)record_section_free),
        .replay = replay_section_read(arena, json_member(json, "replay")),
        .sha256 = profile->storage->sha256,
        .storage = profile->storage,
    };
    profile->policy = policy_section_globs(arena, &profile->policy_section);
    for (ExtraKind kind = 0; kind < EXTRA_COUNT; kind++) {
        const cJSON *extra = json_member(json_member(json, "extras"), extra_names[kind]);
        profile->extras[kind] = arena_read(arena, extra, sizeof(Preset), preset_read);
    }
    for (int action = 0; action < PROFILE_ACTION_COUNT; action++) {
        const cJSON *list = json_member(json_member(json, "actions"), action_names[action]);
        profile->actions[action] = arena_read_list(arena, list, sizeof(Rendering), rendering_read);
        profile->lists_action[action] = list != NULL;
    }
}

void profile_fit_frontend(Profile *profile, Frontend frontend)
{
    if (frontend != FRONTEND_HEADLESS)
        return;
    ARRAY_EACH (Marker, marker, profile->markers) {
        if (marker->claim != CLAIM_ASKED)
            continue;
        marker->claim = CLAIM_REFUSED;
        marker->decider = DECIDER_MODE;
        marker->answer = ANSWER_NONE;
    }
}

const FrontendEntry *profile_find_frontend(const Profile *profile, Frontend frontend)
{
    ARRAY_EACH (const FrontendEntry, entry, profile->frontends) {
        if (entry->kind == frontend)
            return entry;
    }
    return NULL;
}

const Preset *profile_find_preset(const Profile *profile, const char *name)
{
    ARRAY_EACH (const Preset, preset, profile->presets) {
        if (g_strcmp0(preset->name, name) == 0)
            return preset;
    }
    return NULL;
}

InstallSection profile_expand_install(const Profile *profile, const char *version,
                                      const cJSON *values, Arena *arena)
{
    g_autoptr(cJSON) resolved = resolve_version(profile->storage->document->root, version);
    const cJSON *written = json_member(resolved, "install");
    cJSON *expanded = written ? template_expand_tree(written, values) : NULL;
    return install_section_read(arena, arena_keep_json(arena, expanded));
}

gboolean profile_fail_install(const Profile *profile, const char *message, GError **error)
{
    const cJSON *root = profile->storage->document->root;
    const cJSON *written = json_member(root, "install");
    return document_fail(profile->storage->document, written ? written : root, error, "%s",
                         message);
}
