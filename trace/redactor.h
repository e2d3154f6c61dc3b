/* What the files behind redact.h share. Private to trace/. */
#pragma once

#include "trace/credential_scan.h"
#include "trace/credential_set.h"
#include "trace/redact.h"

struct Redactor {
    CredentialScanner *scanner; /* NULL if only known values are looked for */
    CredentialSet *known;
    guint learned;   /* counts additions to `known` */
    guint encodings; /* how many layers of base64 the scan is in */
};

/* These two remember a value only if it is distinctive. */
void redactor_learn_value(Redactor *redactor, Slice value);
void redactor_learn_spans(Redactor *redactor, Slice text, const GArray *found);

/* Adds to `found` the runs of base64 in one part of `text` that hold a credential. */
void redactor_find_encoded(Redactor *redactor, Slice text, Span part, GArray *found);

/* What the rules find from one part of `text`, or in all of it, as Span. It is remembered. */
GArray *redactor_find_in_part(Redactor *redactor, Slice text, Span part);
GArray *redactor_find_by_rules(Redactor *redactor, Slice text);

/* Completes what the rules `found` in `text` with what is remembered, and returns it in order. */
GArray *redactor_add_known(Redactor *redactor, Slice text, GArray *found);

/* The credentials in `text`, as Span, in order. */
GArray *redactor_scan(Redactor *redactor, Slice text);
