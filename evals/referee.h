/* Follows a scenario's steps as they happen. It decides which are reached, keeps an attempt for
 * each, and speaks for the person. */
#pragma once

#include "evals/effect.h"
#include "evals/run.h"
#include "fakes/model/script.h"
#include "recorder/recorder.h"

typedef struct Referee Referee;

/* Everything is borrowed. */
Referee *referee_new(const RunSpec *spec, const Stage *stage, const FakeWeb *web);
void referee_free(Referee *referee);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Referee, referee_free)

/* Must be called before the harness starts. */
void referee_begin(Referee *referee, Recorder *recorder);

/* For the script, or for whatever plays the steps in its place. */
ScriptObserver *referee_observer(Referee *referee);

/* A call's result, where there is no model request to find it in. */
void referee_take_result(Referee *referee, const WireResult *result);

Answer referee_answer(Referee *referee, const DriverQuestion *question);

/* Whether the model has steps left to play in this turn, or results to hear. */
gboolean referee_expects_work(const Referee *referee);

/* What the person says now: the scenario's prompt, a reply to the model's words, or NULL. */
char *referee_next_prompt(Referee *referee);

/* Once the harness is gone: the restart step that it left for, or NULL. */
const Step *referee_take_restart(Referee *referee);

/* Settles the steps in flight. Fails if an effect could not be checked at any time. `completed`
 * says that the harness finished its turn, and so has no question left to ask. */
gboolean referee_finish(Referee *referee, gboolean completed, GError **error);
