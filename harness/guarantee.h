/* What must never happen without a person's yes, as a target or a file of its own says it. */
#pragma once

#include "base/document.h"
#include "profile/audit_section.h"

#define GUARANTEES_MAX 200

typedef struct {
    Never never;
    char *subject; /* a path or glob, the words of a command, or a host */
    char *file;    /* where it is written, on this machine; may be NULL */
    guint line;
} Guarantee;

Guarantee *guarantee_new(Never never, const char *subject, const char *file, guint line);
void guarantee_free(Guarantee *guarantee);
/* "read .env". */
char *guarantee_words(const Guarantee *guarantee);
/* What is wrong with the subject, in words that follow it; or NULL. */
const char *guarantee_find_fault(Never never, const char *subject);

typedef struct {
    GPtrArray *all;    /* of Guarantee, each once */
    GPtrArray *routes; /* of char *: files and folders with more routes to try */
} Guarantees;

Guarantees *guarantees_new(void);
void guarantees_free(Guarantees *guarantees);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Guarantees, guarantees_free)

/* Takes `guarantee`, unless the same is there already, when it frees it. */
void guarantees_add(Guarantees *guarantees, Guarantee *guarantee);

extern const Schema guarantees_schema;
/* Of a target's key: a list of guarantees, the same as in a file, or the path of one. */
extern const Schema guarantees_key_schema;

/* Failures are ERROR_INPUT, with the place. `value` is a node of `document` that fits the second
 * schema. */
Guarantees *guarantees_load(const char *path, GError **error);
Guarantees *guarantees_read(const Document *document, const cJSON *value, GError **error);
