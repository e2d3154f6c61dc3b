/* A run as a document (docs/reports.md). In each format, recorded text stays text. */
#pragma once

#include "report/lock_check.h"

typedef struct {
    const Results *results; /* sorted */
    const LockCheck *check; /* NULL without a lock; with one, the results are rejudged by it */
} Report;

/* Each returns the document, for the caller to free. */
char *junit_print(const Report *report);
char *markdown_print(const Report *report);
char *html_print(const Report *report);
