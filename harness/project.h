/* A target's `project`: the policy files that a repository holds, read as they are now. */
#pragma once

#include "harness/policy_copy.h"
#include "sandbox/layout.h"

/* Copies the policy that the harness would load from the project's own files (harness/own_files.h)
 * if it started in `folder`, and those of them that hooks name. `others` are the target's other
 * files, as text by absolute path in `layout`. Nothing else of this machine's is read. Fails, with
 * ERROR_INPUT, on a policy file that it may not read and that `others` have no copy of. */
PolicyCopy *project_read(const Profile *profile, const char *folder, const Layout *layout,
                         const cJSON *others, GError **error);
