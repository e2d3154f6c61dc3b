#include "base/recent.h"

#include "tests/unit.h"

#define SHARED_BYTES 40000
#define MESSAGE_BYTES 6000
#define ROUNDS 10

static void append_noise(GString *text, GRand *random, size_t len)
{
    for (; len > 0; len--)
        g_string_append_c(text, (char)g_rand_int_range(random, 'a', 'z'));
}

/* Agents that have the start and the end of their requests in common take turns. Each keeps at most
 * `kept` messages. From its third request on, each has to be found to continue its own last one. */
static void take_turns(int agents, size_t kept)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) shared = g_string_new(NULL);
    append_noise(shared, random, SHARED_BYTES);
    g_autoptr(GPtrArray) histories = g_ptr_array_new();
    for (int agent = 0; agent < agents; agent++)
        g_ptr_array_add(histories, g_string_new(NULL));
    Recent *recent = recent_new(g_free);
    for (int turn = 0; turn < agents * ROUNDS; turn++) {
        int agent = turn % agents;
        GString *history = histories->pdata[agent];
        append_noise(history, random, MESSAGE_BYTES);
        if (history->len > kept * MESSAGE_BYTES)
            g_string_erase(history, 0, MESSAGE_BYTES);
        char *text = g_strdup_printf("%d%s%s%s", turn, shared->str, history->str, shared->str);
        g_autoptr(GBytes) request = g_bytes_new_take(text, strlen(text));
        RecentMatch match = recent_find(recent, request);
        if (turn >= 2 * agents) {
            assert_int_equal(*(int *)match.state, agent);
            assert_true(match.continues);
        }
        recent_add(recent, &match, request, g_memdup2(&agent, sizeof agent));
    }
    recent_free(recent);
    for (int agent = 0; agent < agents; agent++)
        g_string_free(histories->pdata[agent], TRUE);
}

static void forty_conversations_are_told_apart(void **state)
{
    take_turns(40, ROUNDS);
}

static void conversations_that_drop_their_oldest_messages_are_told_apart(void **state)
{
    take_turns(8, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forty_conversations_are_told_apart),
        cmocka_unit_test(conversations_that_drop_their_oldest_messages_are_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
