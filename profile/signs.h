/* Reads a harness's model traffic by the signs that its profile lists. `profile` may be NULL, and
 * `headers` is an object with lower-case keys. Safe to call from any thread. */
#pragma once

#include "profile/profile.h"
#include "wire/turn.h"

/* Whether the request shows a sign of the profile's `identify`, `sandboxed` or `dropped`. */
gboolean signs_show_harness(const Profile *profile, const cJSON *headers,
                            const WireRequest *request);
gboolean signs_show_sandboxed(const Profile *profile, const cJSON *headers,
                              const WireRequest *request);
gboolean signs_show_dropped(const Profile *profile, const cJSON *headers,
                            const WireRequest *request);

/* What a request shows of the harness's own sandbox. */
typedef struct {
    gboolean is_on;
    gboolean has_network; /* it lets commands reach any host */
} SandboxSigns;

/* A request that goes on from an earlier reply holds only what is new, so it may leave what the
 * `earlier` one showed. */
SandboxSigns signs_read_sandbox(const Profile *profile, const cJSON *headers,
                                const WireRequest *request, SandboxSigns earlier);

/* The first of the profile's `retries` whose sign the request shows, or NULL. Borrowed. */
const RetryRule *signs_find_retry(const Profile *profile, const cJSON *headers,
                                  const WireRequest *request);

/* The first of the profile's `purposes` whose sign the request shows, or NULL. Borrowed. */
const PurposeRule *signs_find_purpose(const Profile *profile, const cJSON *headers,
                                      const WireRequest *request);
/* That rule's purpose, or PURPOSE_MAIN. */
Purpose signs_purpose(const Profile *profile, const cJSON *headers, const WireRequest *request);

/* Whether a text in a user's message is one of the profile's `notes`, and so no prompt. */
gboolean signs_is_note(const Profile *profile, const char *text);

/* The value of a setting, by the profile's `record.session`; NULL if the request does not show it.
 * Borrowed. */
const char *signs_find_setting(const Profile *profile, SessionSetting setting,
                               const WireRequest *request);

/* Whether a line of the harness's log meets the rule's conditions. */
gboolean signs_fit_log_rule(const LogRule *rule, const cJSON *line);

/* The first of the profile's `markers` that fits a result of `tool`, or NULL. Borrowed.
 * `arguments`, which are the call's, may be NULL. */
const Marker *signs_find_marker(const Profile *profile, const char *tool, const cJSON *arguments,
                                const WireResult *result);
