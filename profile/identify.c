#include "profile/identify.h"

#include "base/array.h"
#include "profile/signs.h"

static gpointer load_profiles(gpointer unused)
{
    g_autoptr(GError) error = NULL;
    GPtrArray *profiles = profile_load_builtins(&error);
    if (!profiles)
        g_printerr("gatepost: %s\n", error->message);
    return profiles;
}

const GPtrArray *identify_profiles(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, load_profiles, NULL);
}

const Profile *identify_by_name(const char *name)
{
    const GPtrArray *profiles = identify_profiles();
    ARRAY_EACH (const Profile, profile, profiles) {
        if (g_strcmp0(profile->name, name) == 0)
            return profile;
    }
    return NULL;
}

const Profile *identify_harness(const cJSON *headers, const WireRequest *request)
{
    const GPtrArray *profiles = identify_profiles();
    ARRAY_EACH (const Profile, profile, profiles) {
        if (signs_show_harness(profile, headers, request))
            return profile;
    }
    return NULL;
}
