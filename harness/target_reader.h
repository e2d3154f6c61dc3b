/* The data of a target while it is read, and where to blame a fault in it. */
#pragma once

#include "base/document.h"
#include "sandbox/layout.h"

/* Everything is borrowed. */
typedef struct {
    const char *name;   /* of the target */
    const char *folder; /* where its relative paths start */
    const cJSON *data;
    const Document *document; /* NULL unless it is a file */
    GError **error;
    /* These two are for a replay, and may be NULL. */
    const Layout *places;  /* where it lies, in place of the default */
    const char *subfolder; /* the workspace, from the top of its repository; "." for the top */
} TargetReader;

/* Blames `value`, which is NULL if the fault is not in the file. Returns FALSE. */
gboolean target_reader_fail(const TargetReader *reader, const cJSON *value, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* A path of the host's, which may start with ~/ or be relative to the target's folder. */
char *target_reader_host_path(const TargetReader *reader, const char *path);

/* The folder of `project`, or the `subfolder` of its checkout, with no link in its path. NULL
 * without that key, or if there is none. */
char *target_reader_project(const TargetReader *reader);
