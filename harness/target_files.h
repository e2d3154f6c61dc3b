/* What a target puts into the sandbox: its `mounts`, `files`, `path`, `links` and `project`. */
#pragma once

#include "harness/target.h"
#include "harness/target_reader.h"

/* The target's layout and profile must be read first. */
gboolean target_files_read(const TargetReader *reader, Target *target);
