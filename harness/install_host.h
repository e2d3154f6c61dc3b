/* Shows a program of the host's in a sandbox, at its own path, with what it cannot run without. */
#pragma once

#include "sandbox/sandbox.h"

/* The absolute path of a program on the PATH of the user, or NULL. */
char *host_find_program(const char *name);

/* What a file is part of: the outermost node_modules, or the prefix of a Python or a conda
 * environment, or else the file itself. */
char *host_installation_of(const char *file);

/* Adds to `mounts` (of SandboxMount) the file, what it links to, the node_modules folder or virtual
 * environment around it, and the interpreter that it names; and to `path` (of char *) the folder
 * of an interpreter that it looks up there. `file` is absolute. */
void host_show_file(const char *file, GPtrArray *mounts, GPtrArray *path);

/* The same for a program on the user's PATH, which is then found on `path`. FALSE if there is none.
 */
gboolean host_show_program(const char *name, GPtrArray *mounts, GPtrArray *path);
