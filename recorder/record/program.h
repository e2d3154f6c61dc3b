/* Tells which harness, and which release of it, a command starts. */
#pragma once

#include "policy/settings.h"
#include "profile/profile.h"

/* The position of the word that names the profile's program or package: the first word, or a later
 * one after npx and the like. -1 if there is none. */
int program_find_word(const Profile *profile, char *const *argv);

/* The built-in profile of the command, or NULL. */
Profile *program_find_profile(char *const *argv);

/* NULL if it cannot be told without running a script of the user's. */
char *program_find_version(const Profile *profile, char *const *argv);
/* The first version that a text names, such as a request's User-Agent. Either may be NULL. */
char *program_read_version(const char *text);

/* The front end that the harness has with this command line and these settings, if `argv` is its
 * own. The profile may be NULL. */
Frontend program_guess_frontend(const Profile *profile, char *const *argv,
                                const Settings *settings);
/* The same, but FRONTEND_NONE where the command only starts the harness, or there is none. */
Frontend program_find_frontend(const Profile *profile, char *const *argv, const Settings *settings);
