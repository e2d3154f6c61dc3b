/* What the formats say alike. Every returned string is the caller's. Private to report/formats/. */
#pragma once

#include "report/formats/formats.h"

ResultStatus report_status(const Report *report);
/* The outcome in a few words, which hold no recorded text. */
char *report_headline(const Report *report);

/* A step's verdict or, if the run did not finish, the run's status. Borrowed. */
const char *report_verdict_word(const Result *result, const StepResult *step);
/* The verdict, with its effect and whatever is wrong with it. `step` may be NULL. */
char *report_describe_step(const StepResult *step);

/* Appends `format`, in which each conversion is %s, with the arguments as XML or HTML text: no
 * markup, and no character that either forbids. A NULL argument is empty. */
void markup_append(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
