/* What the recorded run called things, and what the new run calls them: its folders, and the ids
 * and file names that it makes up as it goes. */
#pragma once

#include "profile/profile.h"
#include "sandbox/rootfs.h"
#include "wire/turn.h"

typedef struct Names Names;

/* `start` is the recording's event. `profile` may be NULL; both are only read here. */
Names *names_new(const cJSON *start, const Profile *profile);
void names_free(Names *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Names, names_free)

/* Where the top of the repository is in the sandbox, if the workspace was a folder inside it. */
#define NAMES_REPOSITORY LAYOUT_OUTSIDE "/repository"

void names_add(Names *names, const char *recorded, const char *live);
/* For a policy file, in whose rules it takes two slashes to make a path from ~ absolute. */
void names_suit_rules(Names *names);
/* The names that were added or learnt, as an object from recorded to live. */
cJSON *names_to_json(const Names *names);

/* Pairs what the profile's `replay.names` find in two texts that stand in the same place. */
void names_learn_listed(Names *names, const char *recorded, const char *live);
/* The same for the two results of a call, and also pairs the random-looking words and process ids
 * in lines that are otherwise alike. */
void names_learn(Names *names, const WireCall *call, const char *recorded, const char *live);

char *names_rewrite(const Names *names, const char *text);
/* A copy of `call` for the new run. */
WireCall *names_rewrite_call(Names *names, const WireCall *call);
