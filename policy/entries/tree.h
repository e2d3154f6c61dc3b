/* Cuts the tree of a settings file into entries. */
#pragma once

#include "policy/entries/found_entry.h"

/* Adds one for each rule that a source finds, and for each other value that is no object. They
 * borrow from `config`. */
void tree_find_entries(EntrySearch *search, const ConfigFile *config);

/* Adds to `root` the entry whose canonical document is `entry`, after those that it has. */
void tree_put_entry(const GPtrArray *sources, cJSON *root, const cJSON *entry);
