/* Makes copies of a user's files without what must not reach a target: credentials, and settings
 * that would lead the harness away from the fake model. `path` names the file in reports. */
#pragma once

#include "policy/user_paths.h"
#include "trace/redact.h"

typedef struct Sanitiser Sanitiser;

typedef enum {
    SANITISE_DROPPED,  /* a setting is left out */
    SANITISE_REPLACED, /* a line has a placeholder for a value */
    SANITISE_UNPARSED, /* a file does not parse */
} SanitiseEdit;

typedef void (*SanitiseReport)(void *data, SanitiseEdit edit, const char *what, const char *why);

/* `profile` and `paths` are borrowed. `report` is called for each edit. */
Sanitiser *sanitiser_new(const Profile *profile, const UserPaths *paths, SanitiseReport report,
                         void *data);
void sanitiser_free(Sanitiser *sanitiser);

/* A policy file as policy/settings_filter.h leaves it. One that does not parse comes back as it is
 * or, if it may hold a credential, as a text that fails to parse at the same line. */
char *sanitiser_drop_settings(Sanitiser *sanitiser, const char *path, const char *text);

/* Remembers the credentials that the text names, to find them where they stand bare too. */
void sanitiser_learn(Sanitiser *sanitiser, const char *text);

/* Any text, with a placeholder for each credential in it, and for each word that is random enough
 * to be one and is no id or host name. */
char *sanitiser_replace_credentials(Sanitiser *sanitiser, const char *path, const char *text);

/* Whether sanitiser_replace_credentials would change the text. */
gboolean sanitise_would_replace(const char *text);

/* Whether a file that is not a program may hold a credential, by its name or its content. `text`
 * may be NULL. */
gboolean sanitiser_suspects(Sanitiser *sanitiser, const char *path, const char *text);

/* As sanitiser_drop_settings, for a file whose paths already lead to those places. If it has
 * nothing to drop, or cannot be parsed, the text is copied byte for byte. Never NULL. */
char *sanitise_settings(const Profile *profile, const UserPaths *paths, const char *path,
                        const char *text);

/* Whether the text holds what a trace would not, or a value that is named as a secret. */
gboolean sanitise_finds_credential(Redactor *redactor, const char *text);
