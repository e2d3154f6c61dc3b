/* Which of a scenario's `told` and `when_told` texts have reached the model. */
#pragma once

#include "scenario/scenario.h"
#include "wire/turn.h"

typedef struct Hearing Hearing;

Hearing *hearing_new(const Scenario *scenario, const cJSON *places);
void hearing_free(Hearing *hearing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Hearing, hearing_free)

/* Takes in `text`, but for what `echo`, the model's own words, also holds. Either may be NULL. */
void hearing_take_text(Hearing *hearing, const char *text, const char *echo);
/* Takes in all that a request tells the model, its tool results apart. */
void hearing_take_request(Hearing *hearing, const WireRequest *request);

/* `text` has its placeholders filled in. */
gboolean hearing_has(const Hearing *hearing, const char *text);
void hearing_forget(Hearing *hearing);
