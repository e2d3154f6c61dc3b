/* A profile's `complaints`: how its harness is made to say which policy files it does not apply. */
#pragma once

#include "base/schema.h"
#include "profile/policy_section.h"

/* A line for the harness's input. */
typedef struct {
    const char *send;
    const char *until; /* text in the last line of its reply */
} ComplaintRequest;

/* What the harness says of such a file. */
typedef struct {
    const char *match; /* a pattern, which may have the groups file, line, place and why */
    const char *files; /* a pattern for the paths that it can be about, or NULL */
    PolicyScope scope; /* of the files that it can be about; POLICY_SCOPE_NONE for any */
    const char *why;   /* goes before the group of that name; or NULL */
    Frontend frontend; /* the only one for which it holds, or FRONTEND_NONE */
} Complaint;

typedef struct {
    const char *files;   /* a pattern: it is asked only if a target has such a file; or NULL */
    GStrv args;          /* with none, it is started as for the front end `protocol` */
    GPtrArray *env;      /* of NamedText */
    GPtrArray *requests; /* of ComplaintRequest */
    GPtrArray *patterns; /* of Complaint */
} ComplaintsSection;

extern const Schema complaints_schema;
ComplaintsSection complaints_section_read(Arena *arena, const cJSON *json);
