/* Takes out of a user's files what must not reach a target: credentials, and settings that would
 * lead the harness away from the fake model. Each removal is noted in the survey. `path` names the
 * file in notes. */
#pragma once

#include "policy/survey.h"

/* A policy file without the settings that the profile drops, or that may be credentials. It must be
 * JSON or TOML if its name says so; other text comes back as it is. */
char *scrub_settings(Survey *survey, const char *path, const char *text, GError **error);

/* Remembers the credentials that the text names, so that they are also found where they stand bare.
 */
void scrub_learn(Survey *survey, const char *text);

/* Any text, with a placeholder for each credential in it, and for each word that is random enough
 * to be one and is no id or host name. */
char *scrub_text(Survey *survey, const char *path, const char *text);

/* Whether the text holds what a trace would not, or a value that is named as a secret. */
gboolean scrub_finds_credential(Redactor *redactor, const char *text);

/* Whether a file that is not a program may hold a credential, by its name or its content. */
gboolean scrub_suspects(Survey *survey, const char *path, const char *text);
