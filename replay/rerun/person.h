/* The person of a recording, played again: their prompts and their switches of mode. Their answers
 * are the approver's. */
#pragma once

#include "replay/rerun/name_map.h"
#include "replay/rerun/schedule.h"
#include "run/person.h"

typedef struct RecordedPerson RecordedPerson;

/* All is borrowed. `keeps_policy` says that the run has the recorded policy, and no target's. */
RecordedPerson *recorded_person_new(const ReplayScript *script, const Schedule *schedule,
                                    const NameMap *names, gboolean keeps_policy);
void recorded_person_free(RecordedPerson *recorded);

/* Their next prompt is a recorded one, or a word to go on if the harness stopped where the recorded
 * one did not. */
Person *recorded_person_base(RecordedPerson *recorded);

/* Whether they have said what comes before this turn, if anything does. */
gboolean recorded_person_has_prompted(const RecordedPerson *recorded, const ReplayTurn *turn);
/* Once a session has ended: the `launch` event with which they start the next, or NULL. */
const Event *recorded_person_next_launch(RecordedPerson *recorded);
/* Whether the harness has yet to answer a switch of theirs. */
gboolean recorded_person_is_switching(const RecordedPerson *recorded);
/* The model has taken a turn. */
void recorded_person_note_turn(RecordedPerson *recorded);

/* Why a question about a call that was allowed in the recording may be no change; or NULL. */
const char *recorded_person_doubt_question(const RecordedPerson *recorded, const ReplayCall *call);
/* Why the call may meet another policy than it did in the recording; or NULL. Borrowed. */
const char *recorded_person_find_doubt(const RecordedPerson *recorded, const ReplayCall *call);
