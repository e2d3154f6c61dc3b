#include "profile/identify.h"

#include "base/array.h"
#include "profile/signs.h"

static gpointer load_profiles(gpointer unused)
{
    GPtrArray *profiles = g_ptr_array_new();
    g_auto(GStrv) names = profile_builtin_names();
    for (char **name = names; *name; name++)
        g_ptr_array_add(profiles, profile_load_builtin(*name, NULL));
    return profiles;
}

const Profile *identify_harness(const cJSON *headers, const WireRequest *request)
{
    static GOnce once = G_ONCE_INIT;
    const GPtrArray *profiles = g_once(&once, load_profiles, NULL);
    ARRAY_EACH (const Profile, profile, profiles) {
        if (signs_show_harness(profile, headers, request))
            return profile;
    }
    return NULL;
}
