/* What a sandbox looks like from inside. */
#pragma once

#include "sandbox/rootfs.h"

#define SANDBOX_SYSTEM_PATH "/usr/local/bin:/usr/bin:/bin"

/* A host file or folder, read-only. */
typedef struct {
    char *source;
    char *destination; /* it may lie in a folder of the layout, but not hide one */
    gboolean writable; /* for the installer alone */
    /* For a folder in the layout: it can be changed, and the changes go to the rootfs's own folder
     * at `destination`, which shows on top. That folder cannot be removed. See sandbox_can_layer.
     */
    gboolean layered;
} SandboxMount;

SandboxMount *sandbox_mount_new(const char *source, const char *destination);
void sandbox_mount_free(SandboxMount *mount);

/* Whether every sandbox has this absolute path of the host, as it has /usr. */
gboolean sandbox_shows(const char *path);

/* Everything is borrowed. The program starts in the workspace, or in / if that is gone. */
typedef struct {
    const Rootfs *rootfs;
    const char *const *argv; /* looked up on the sandbox's PATH */
    /* NAME=VALUE, laid over HOME, USER, SHELL, LANG, TERM and PATH. May be NULL. */
    const char *const *env;
    const GPtrArray *path;   /* of char *: folders to put before the system's on PATH; or NULL */
    const GPtrArray *mounts; /* of SandboxMount; or NULL */
    gboolean read_only;      /* the rootfs too */
    gboolean keeps_tmp;      /* /tmp is the rootfs's own, which must exist, and not a new one */
    gboolean listen;         /* hand out a listener for each SandboxPort */
    gboolean terminal;       /* a controlling pseudo-terminal in place of the three pipes */
    gboolean notes_lookups;  /* write SHIM_LOOKUPS_FILE; with `keeps_tmp` and no `terminal` */
} SandboxSpec;

/* Adds the words that go before bubblewrap's own for its layered mounts, if it has any. */
void sandbox_spec_add_layers(GStrvBuilder *argv, const SandboxSpec *spec);

/* Adds the options that make bubblewrap build it. */
gboolean sandbox_spec_add_options(GStrvBuilder *argv, const SandboxSpec *spec, GError **error);
