/* Tells which harness, and which release of it, a command starts. */
#pragma once

#include "profile/profile.h"

/* The position of the word that names the profile's program or package: the first word, or a later
 * one after npx and the like. -1 if there is none. */
int program_find_word(const Profile *profile, char *const *argv);

/* The built-in profile of the command, or NULL. */
Profile *program_find_profile(char *const *argv);

/* NULL if it cannot be told without running a script of the user's. */
char *program_find_version(const Profile *profile, char *const *argv);
