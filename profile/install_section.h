/* A profile's `install`: where the releases of a harness come from. */
#pragma once

#include "base/arena.h"
#include "base/schema.h"

typedef enum {
    RUNTIME_NONE,
    RUNTIME_NODE,
    RUNTIME_BUN,
} Runtime;

/* Indexed by Runtime; ends with NULL. */
extern const char *const runtime_names[];

typedef struct {
    gboolean given; /* the profile has this section */
    const char *npm;
    const char *pypi;
    GStrv with;             /* more packages to install beside it */
    gboolean omit_optional; /* npm's optional dependencies are left out */
    const char *setup;      /* shell commands that finish the installation */
    const char *program;    /* its name on PATH */
    const char *oldest;     /* the first release that the profile fits */
    Runtime runtime;
    const char *runtime_version; /* NULL for the runtime on PATH */
    GPtrArray *needs;            /* of NamedText: a program of the host's, and what it is for */
    GStrv command;               /* what starts an installed release */
} InstallSection;

extern const Schema install_schema;
InstallSection install_section_read(Arena *arena, const cJSON *json);
