/* The names of the folders that hold installed packages, for a list's initialiser. The watcher does
 * not look inside them, which is why a replay may mount one in place of a copy. */
#pragma once

#define PACKAGE_FOLDERS "node_modules", ".venv"
