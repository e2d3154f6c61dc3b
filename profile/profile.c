#include "profile/profile.h"

#include <string.h>

#include "base/builtin.h"
#include "base/error.h"
#include "base/text.h"
#include "profile/format.h"

#define SUFFIX ".yaml"

extern const Builtin builtin_profiles[];

static Profile *profile_new(Document *document, GError **error)
{
    if (!document)
        return NULL;
    g_autoptr(Profile) profile = g_new0(Profile, 1);
    profile->document = document;
    if (!profile_format_check(document, error))
        return NULL;
    profile->name = json_text(document->root, "name");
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
    return profile_new(document_load(path, &profile_schema, error), error);
}

void profile_free(Profile *profile)
{
    if (!profile)
        return;
    cJSON_Delete(profile->data);
    document_free(profile->document);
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

int profile_compare_versions(const char *left, const char *right)
{
    return strverscmp(left, right);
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

/* In a section that is a list the first entry to fit wins, so a range's entries go in front. */
static void apply_range(cJSON *data, const cJSON *range)
{
    g_autoptr(cJSON) overlay = json_copy(range);
    JSON_EACH (section, overlay) {
        if (!cJSON_IsArray(section))
            continue;
        JSON_EACH (entry, json_member(data, section->string))
            cJSON_AddItemToArray(section, json_copy(entry));
    }
    json_merge(data, overlay);
}

void profile_select_version(Profile *profile, const char *version)
{
    cJSON_Delete(profile->data);
    profile->data = json_copy(profile->document->root);
    JSON_EACH (range, json_member(profile->document->root, "versions")) {
        if (range_holds(range, version))
            apply_range(profile->data, range);
    }
}

void profile_select_frontend(Profile *profile, const char *frontend)
{
    if (g_strcmp0(frontend, "headless") != 0)
        return;
    JSON_EACH (marker, json_member(profile->data, "markers")) {
        if (!json_is(marker, "means", "asked"))
            continue;
        json_set_text(marker, "means", "refused");
        json_set_text(marker, "by", "mode");
        json_set_text(marker, "answer", NULL);
    }
}
