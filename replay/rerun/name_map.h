/* What the recorded run called things, and what the new run calls them: its folders, and the ids
 * and file names that it makes up as it goes. */
#pragma once

#include "profile/profile.h"
#include "sandbox/layout.h"
#include "trace/event_start.h"
#include "wire/turn.h"

typedef struct NameMap NameMap;

/* `start` is the recording's event. `profile` may be NULL; both are only read here. `layout` is the
 * new run's, and is borrowed. */
NameMap *name_map_new(const EventStart *start, const Profile *profile, const Layout *layout);
void name_map_free(NameMap *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NameMap, name_map_free)

/* Of Relocation: the folders that the variables of a recording had moved. */
GPtrArray *name_map_moved_folders(const EventStart *start, const Profile *profile);

void name_map_add(NameMap *names, const char *recorded, const char *live);
/* For a policy file, in whose rules it takes two slashes to make a path from ~ absolute. */
void name_map_use_rule_paths(NameMap *names);
/* The names that were added or learnt, as an object from recorded to live. */
cJSON *name_map_to_json(const NameMap *names);

/* Pairs what the profile's `replay.names` find in two texts that stand in the same place. */
void name_map_learn_listed(NameMap *names, const char *recorded, const char *live);
/* The same for the two results of a call, and also pairs the random-looking words and process ids
 * in lines that are otherwise alike. */
void name_map_learn(NameMap *names, const WireCall *call, const char *recorded, const char *live);

char *name_map_rewrite(const NameMap *names, const char *text);
/* The canonical path in the sandbox for an absolute one of the recording's. */
char *name_map_path(const NameMap *names, const char *path);
/* A copy of `call` for the new run. */
WireCall *name_map_rewrite_call(NameMap *names, const WireCall *call);
