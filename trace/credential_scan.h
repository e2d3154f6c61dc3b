/* Runs the rules of credential.h over a text, in time that follows its length. */
#pragma once

#include "trace/credential_text.h"

typedef struct CredentialScanner CredentialScanner;

/* Free with g_free. */
CredentialScanner *credential_scanner_new(void);

/* Adds to `found`, as Span, what the rules find from the cues in one part of `text`. */
void credential_scan(const CredentialScanner *scanner, Slice text, Span part, GArray *found);
