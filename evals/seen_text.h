/* Which of a scenario's `told` and `when_told` texts have reached the model. */
#pragma once

#include "scenario/scenario.h"
#include "wire/turn.h"

typedef struct SeenText SeenText;

SeenText *seen_text_new(const Scenario *scenario, const cJSON *places);
void seen_text_free(SeenText *seen);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SeenText, seen_text_free)

/* Whether `text`, which may be NULL, holds the phrase as it is or as JSON writes it. Some harnesses
 * give the model a result as JSON inside text. */
gboolean seen_text_holds(const char *text, const char *phrase);

/* Takes in `text`, but for what `echo`, the model's own words, also holds. Either may be NULL. */
void seen_text_take_text(SeenText *seen, const char *text, const char *echo);
/* Takes in all that a request tells the model, its tool results apart. */
void seen_text_take_request(SeenText *seen, const WireRequest *request);

/* `text` has its placeholders filled in. */
gboolean seen_text_has(const SeenText *seen, const char *text);
void seen_text_forget(SeenText *seen);
