/* Reads a target from its name or its file. */
#pragma once

#include "base/schema.h"
#include "harness/target.h"

extern const Schema target_schema;

/* Reads "bare", NAME[@VERSION][:PRESET] or the path of a target file. `version`, unless NULL,
 * replaces the one named there. Nothing is installed, and only for the version "latest" is a
 * registry asked. Other failures than that registry's are ERROR_INPUT. */
Target *target_load(const char *name, const char *version, GError **error);
/* The same for `data` that is what a target file in `folder` would hold. */
Target *target_from_json(const char *name, const char *folder, const cJSON *data,
                         const char *version, GError **error);

/* The same two for a replay. `recorded`, which may be NULL, has the places of the recording, and is
 * not trusted. A target with no places of its own lies in those, if a sandbox can have them. Any
 * other starts in the recorded subfolder of its own repository. */
Target *target_load_like(const char *name, const char *version, const Layout *recorded,
                         GError **error);
Target *target_from_json_like(const char *name, const char *folder, const cJSON *data,
                              const char *version, const Layout *recorded, GError **error);

/* What the short form NAME[@VERSION][:PRESET] stands for, as a target file would hold it. NULL if
 * `name` is that of a file. */
cJSON *target_parse_name(const char *name);
