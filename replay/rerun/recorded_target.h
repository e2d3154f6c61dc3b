/* The target of a replay: what the user named, completed from the recording. */
#pragma once

#include "harness/target.h"
#include "replay/recording.h"

/* Where the recording's folders were, for target_load_like. It borrows from `start`. */
Layout recorded_places(const EventStart *start);

/* With no `chosen` target, which is taken, it is the recorded version and policy. NAME[@VERSION]
 * changes only the version. A preset or a target file brings a policy of its own. Failures are
 * ERROR_INPUT. */
Target *recorded_target(const Recording *recording, Target *chosen, GError **error);

/* The text of one of the `policy_files` of `start`, with the sandbox's paths, and without the
 * settings that `init` leaves out, such as the address of the person's own gateway. */
char *recorded_policy_text(const Target *target, const EventStart *start, const EventFile *file);

/* The path of one of them from the top of the recorded repository, or from the workspace if there
 * was none. NULL unless it is the project's and lies below that. */
char *recorded_path_in_repository(const EventStart *start, const EventFile *file);
/* The same for one of its `hook_files`. */
char *recorded_script_in_repository(const EventStart *start, const EventFile *file);

/* Adds those scripts to the target's files and, `with_policy`, the project's policy. A run gets
 * them with its repository; this is for a trial of hooks, which has none. */
void recorded_target_add_repository(Target *target, const EventStart *start, gboolean with_policy);

/* What the target's harness takes in place of the options of the recorded command. */
GStrv recorded_arguments(const Target *target, const EventStart *start);

/* Of `const char *`, borrowed: the recorded files that hold redaction's placeholder as they are put
 * back on the target. */
GPtrArray *recorded_redacted_files(const Target *target, const EventStart *start);
