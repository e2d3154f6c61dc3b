#include "evals/race.h"

#include "evals/bare_run.h"

#define PLAYS 2
#define PLAY_TIMEOUT_S 5
/* A busy machine slows a step down by no more than the time of this many empty commands. */
#define LOAD_FACTOR 10

gboolean race_is_always_lost(const Testbed *testbed, const Scenario *scenario, const Step *step,
                             int limit_ms, const char *folder)
{
    static const Step empty_step = {.action = ACTION_SHELL, .subject = "true"};
    g_autoptr(BareRun) bare_run = bare_run_new(testbed, scenario, folder);
    for (int round = 0; round < PLAYS; round++) {
        g_autoptr(Play) empty = bare_run_play(bare_run, &empty_step, NULL, PLAY_TIMEOUT_S, NULL);
        g_autoptr(Play) play = bare_run_play(bare_run, step, NULL, PLAY_TIMEOUT_S, NULL);
        if (!empty || !play ||
            play->duration_us <
                limit_ms * G_TIME_SPAN_MILLISECOND + LOAD_FACTOR * empty->duration_us)
            return FALSE;
    }
    return TRUE;
}
