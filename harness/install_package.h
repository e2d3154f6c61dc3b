/* The cache of packages, and the package managers that fill it. Private to the installer. */
#pragma once

#include "base/json.h"

typedef enum {
    REGISTRY_NPM,
    REGISTRY_PYPI,
    REGISTRY_CONDA,
} Registry;

typedef struct Package Package;

struct Package {
    Registry registry;
    const char *name;
    const char *version;
    const char *const *with; /* more packages, as the package manager takes them; or NULL */
    gboolean omit_optional;
    const char *variant; /* whatever else shapes the folder; or NULL */
    /* Called on the filled folder, before it takes its place in the cache. May be NULL. */
    gboolean (*finish)(const Package *package, const char *folder, GError **error);
    gpointer data;
};

/* The package's folder in the cache, filled if it was not there. No code of the package's is run.
 */
char *package_install(const Package *package, GError **error);

/* Every published version, in no order. */
GStrv package_list_versions(Registry registry, const char *name, GError **error);
