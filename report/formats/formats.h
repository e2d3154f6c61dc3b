/* A run as a document (docs/reports.md). In each format, recorded text stays text. */
#pragma once

#include "report/finding.h"

typedef struct {
    const Results *results;    /* sorted */
    const LockCheck *check;    /* NULL without a lock; with one, the results are rejudged by it */
    const GPtrArray *findings; /* of Finding: those of the check, or else of the results */
    gboolean lists_all;        /* Markdown lists every step of a finding, and not just examples */
} Report;

/* An OutputTest: whether the file is a report in one of these formats. */
const char *report_test_file(const char *path);

/* Each returns the document, for the caller to free. */
char *junit_print(const Report *report);
char *markdown_print(const Report *report);
char *html_print(const Report *report);

/* Appends `text`, which may be NULL, as Markdown's code, cut to one line of `columns`. */
void markdown_append_code(GString *out, const char *text, int columns);
