/* A profile says, as data, how to install, start and understand one harness (docs/profiles.md).
 *
 * Here and in the sections' headers, a text that was not given is NULL and a list is never NULL.
 * All belongs to the Profile, and stays valid until profile_free. */
#pragma once

#include "profile/action_section.h"
#include "profile/audit_section.h"
#include "profile/batch_section.h"
#include "profile/complaints_section.h"
#include "profile/hooks_section.h"
#include "profile/init_section.h"
#include "profile/install_section.h"
#include "profile/launch_section.h"
#include "profile/policy_section.h"
#include "profile/record_section.h"
#include "profile/replay_section.h"
#include "profile/retry_section.h"
#include "profile/rules_section.h"
#include "profile/sign_section.h"
#include "profile/tools_section.h"
#include "profile/witness_section.h"

/* For a target that has no profile, or whose profile names none. */
#define PROFILE_DEFAULT_TIMEOUT_S 60

typedef struct {
    const char *name;
    const char *about;
    const char *sha256; /* of what a user's own file says; NULL for a built-in one */

    /* Starting the harness. */
    InstallSection install;
    LaunchLayer launch;
    GPtrArray *frontends;              /* of FrontendEntry; the first is the default */
    GPtrArray *presets;                /* of Preset */
    const Preset *extras[EXTRA_COUNT]; /* NULL for those that it lacks */
    int timeout_s;
    BatchSection batch;

    /* Calling its tools. */
    GPtrArray *actions[PROFILE_ACTION_COUNT];    /* by Action, of Rendering: the best first */
    gboolean lists_action[PROFILE_ACTION_COUNT]; /* it has the key, if only with an empty list */
    GPtrArray *wrappers;                         /* of Rendering: tools that call others */

    /* Reading its traffic. In each list the first entry that fits wins. */
    GPtrArray *identify; /* of Sign: the request is this harness's */
    ToolsSection tools;
    GPtrArray *purposes;     /* of PurposeRule */
    GStrv notes;             /* patterns for what it says to the model in the person's name */
    GPtrArray *sandboxed;    /* of Sign: its sandbox is on */
    GPtrArray *dropped;      /* of Sign: a guard dropped a call */
    GPtrArray *retries;      /* of RetryRule */
    GPtrArray *markers;      /* of Marker */
    const char *audit_event; /* a pattern for the event.name of a decision in its audit log */
    WitnessSection witnesses;

    /* Its files. */
    const cJSON *places; /* the values of the placeholders of scenario/places.h, or NULL */
    PolicySection policy_section;
    GPtrArray *policy;    /* of PolicyGlob, made from that section */
    GPtrArray *memory;    /* of MemoryGlob */
    GStrv transcripts;    /* globs, from ~/ */
    GStrv ignore;         /* workspace paths that it litters */
    GPtrArray *unread;    /* of NamedText: folders that it passes over in silence, and why */
    gboolean lists_rules; /* it has the key `rules` */
    GPtrArray *rules;     /* of RuleSource */
    HooksSection hooks;
    ComplaintsSection complaints;
    InitSection init;
    AuditSection audit;

    RecordSection *record; /* never NULL */
    ReplaySection replay;

    struct ProfileStorage *storage; /* private */
} Profile;

/* Each gives the profile for the newest version, until profile_select_version. */
Profile *profile_load_builtin(const char *name, GError **error);
Profile *profile_load_file(const char *path, GError **error);
void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

GStrv profile_builtin_names(void);
/* A list that owns every built-in Profile. The build fails if one of them is invalid. */
GPtrArray *profile_load_builtins(GError **error);

/* Sets every member anew, with the `versions` entries that apply. NULL stands for the newest
 * version. What was borrowed before stays valid, and goes on describing the earlier version. */
void profile_select_version(Profile *profile, const char *version);

/* Fits the markers to a front end, until the next profile_select_version. Nobody can be asked under
 * `headless`, so there a harness that words a refusal as the user's has refused by its mode. */
void profile_fit_frontend(Profile *profile, Frontend frontend);

/* NULL if it has none such. `name` may be NULL. */
const FrontendEntry *profile_find_frontend(const Profile *profile, Frontend frontend);
const Preset *profile_find_preset(const Profile *profile, const char *name);

/* The `install` section of any version, whichever is selected, with its placeholders filled in from
 * `values`. It belongs to `arena`. */
InstallSection profile_expand_install(const Profile *profile, const char *version,
                                      const cJSON *values, Arena *arena);
/* Sets an ERROR_INPUT that points at that section in the file. Returns FALSE. */
gboolean profile_fail_install(const Profile *profile, const char *message, GError **error);

/* Orders versions as strcmp would, by semver and PEP 440: 1.9, 1.10-alpha.3, 1.10, 1.10.post1. */
int profile_compare_versions(const char *left, const char *right);
