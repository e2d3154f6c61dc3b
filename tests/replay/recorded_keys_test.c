/* Random conversations take turns in one trace. The key of each request has to be the one that the
 * whole request gives. */
#include "replay/recorded_keys.h"

#include <unistd.h>

#include "base/array.h"
#include "tests/trace/sample.h"
#include "tests/unit.h"

#define CONVERSATIONS 3
#define REQUESTS 150

/* In each text ' is a double quote, $T some words, $I a call's id, and $M the messages. */
typedef struct {
    const char *path;
    const char *body;
    const char *user;
    const char *assistant;
    const char *call;
    const char *result;
    const char *odd[4];
    const char *reply; /* with a call that has no id, or NULL */
} Form;

#define GEMINI_MESSAGES                                                                            \
    "{'role':'user','parts':[{'text':'$T'}]}", "{'role':'model','parts':[{'text':'$T'}]}",         \
        "{'role':'model','parts':[{'functionCall':{'id':'$I','name':'sh','args':{'a':'$T'}}}]}",   \
        "{'role':'user','parts':[{'functionResponse':{'id':'$I','response':{'output':'$T'}}}]}",   \
    {                                                                                              \
        "{'role':'user','parts':[{'inlineData':{'data':'$T'}}]}", "{'role':'model','parts':[]}",   \
            "{'role':'model','parts':[{'functionCall':{'name':'sh','args':{}}}]}",                 \
            "{'role':'user','parts':[{'functionResponse':{'response':{'output':'$T'}}}]}"          \
    }

static const Form forms[] = {
    {"/v1/messages",
     "{'model':'m', 'messages' : [ $M ],'system':'$T','tools':[{'name':'sh'}]}",
     "{'role':'user','content':'$T'}",
     "{'role':'assistant','content':'$T'}",
     "{'role':'assistant','content':[{'type':'tool_use','id':'$I','name':'sh','input':{}}]}",
     "{'role':'user','content':[{'type':'tool_result','tool_use_id':'$I','content':'$T'}]}",
     {"{'role':'user','content':[{'type':'image','source':{'data':'$T'}}]}",
      "{'role':'assistant','content':[{'type':'thinking','thinking':'$T'}]}",
      "{'role':'system','content':'$T'}",
      "{'role':'user','content':[{'type':'tool_result','content':'$T','is_error':true}]}"},
     NULL},
    {"/v1/responses",
     "{'instructions':'$T','input':[{'type':'additional_tools','tools':[{'name':'sh'}]},"
     "{'role':'developer','content':'rules'},$M],'top_p':1}",
     "{'role':'user','content':'$T'}",
     "{'role':'assistant','content':[{'text':'$T'}]}",
     "{'type':'function_call','call_id':'$I','name':'sh','arguments':'$T'}",
     "{'type':'function_call_output','call_id':'$I','output':'$T'}",
     {"{'type':'reasoning','encrypted_content':'$T'}",
      "{'type':'tool_search_output','call_id':'$I','tools':[{'name':'$I','description':'$T'}]}",
      "{'role':'user','tools':[{'name':'$I'}],'content':[{'type':'input_image','url':'$T'}]}",
      "{'role':'developer','content':'$T'}"},
     NULL},
    {"/v1/chat/completions",
     "{'n':1,'messages':[{'role':'system','content':'$T'},\n$M]}",
     "{'role':'user','content':'$T'}",
     "{'role':'assistant','content':'$T'}",
     "{'role':'assistant','tool_calls':[{'id':'$I','function':{'name':'sh','arguments':'$T'}}]}",
     "{'role':'tool','tool_call_id':'$I','content':'$T'}",
     {"{'role':'user','content':[{'type':'image_url','image_url':'$T'}]}",
      "{'role':'assistant','content':''}", "{'role':'system','content':'$T'}",
      "{'role':'tool','content':'$T'}"},
     NULL},
    {"/v1beta/interactions",
     "{'system_instruction':'$T','input':[$M]}",
     "{'type':'user_input','content':'$T'}",
     "{'type':'model_output','content':'$T'}",
     "{'type':'function_call','id':'$I','name':'sh','arguments':{'a':'$T'}}",
     "{'type':'function_result','call_id':'$I','result':'$T'}",
     {"{'type':'image','data':'$T'}", "{'type':'system_input','added_tools':[{'name':'$I'}]}",
      "{'type':'system_input','content':'$T','added_tools':[{'name':'$I'}]}",
      "{'type':'thought','signature':'$T'}"},
     NULL},
    {"/v1beta/models/m:generateContent", "{'contents':[$M]}", GEMINI_MESSAGES, NULL},
    {"/v1internal:generateContent", "{'project':['$T'],'request':{'a':{},'contents':[$M]}}",
     GEMINI_MESSAGES,
     "{\"candidates\":[{\"content\":{\"parts\":[{\"functionCall\":{\"name\":\"sh\"}}]},"
     "\"finishReason\":\"STOP\"}]}"},
};

static char *fill(const char *form, GRand *random, guint32 call)
{
    GString *text = g_string_new(form);
    g_autofree char *words = sample_words(g_rand_int(random), 300);
    g_autofree char *id = g_strdup_printf("id%u", call);
    g_string_replace(text, "'", "\"", 0);
    g_string_replace(text, "$T", g_strcanon(words, G_CSET_a_2_z, ' '), 0);
    g_string_replace(text, "$I", id, 0);
    return g_string_free(text, FALSE);
}

/* Mostly a turn as it should be. Sometimes results are late, missing or out of order. */
static void add_turn(GPtrArray *messages, const Form *form, GRand *random)
{
    guint32 ids[] = {g_rand_int(random) % 40, g_rand_int(random) % 40};
    const char *steps[] = {form->assistant, form->call,   form->call, form->result,
                           form->assistant, form->result, form->user};
    const int chances[] = {50, 90, 30, 40, 10, 90, 20};
    const int calls[] = {0, 0, 1, 1, 0, 0, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        if (g_rand_int_range(random, 0, 100) < chances[i])
            g_ptr_array_add(messages, fill(steps[i], random, ids[calls[i]]));
        if (g_rand_int_range(random, 0, 100) < 4)
            g_ptr_array_add(messages, fill(form->odd[g_rand_int(random) % 4], random, ids[0]));
    }
}

static GBytes *next_request(GPtrArray *messages, const Form *form, GRand *random)
{
    int change = g_rand_int_range(random, 0, 20);
    guint at = messages->len ? g_rand_int(random) % messages->len : 0;
    if (change == 0 && messages->len > 0)
        g_ptr_array_remove_index(messages, at);
    if (change == 1)
        g_ptr_array_set_size(messages, (int)at);
    if (change == 2 || messages->len == 0)
        g_ptr_array_insert(messages, (int)at, fill(form->user, random, 0));
    add_turn(messages, form, random);
    g_autofree char *joined = g_strjoinv(",", (char **)messages->pdata);
    g_autofree char *around = fill(form->body, random, 0);
    GString *body = g_string_new(around);
    g_string_replace(body, "$M", joined, 1);
    return g_string_free_to_bytes(body);
}

static void record(const char *path, const Form *form, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GPtrArray) conversations =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (int i = 0; i < CONVERSATIONS; i++)
        g_ptr_array_add(conversations, g_ptr_array_new_null_terminated(1, g_free, TRUE));
    g_autoptr(GBytes) reply = form->reply ? g_bytes_new(form->reply, strlen(form->reply)) : NULL;
    unlink(path);
    TraceWriter *writer = trace_writer_new(path, NULL);
    for (int number = 1; number <= REQUESTS; number++) {
        g_autoptr(GBytes) request =
            next_request(conversations->pdata[g_rand_int(random) % CONVERSATIONS], form, random);
        Event event = {.kind = EVENT_EXCHANGE,
                       .exchange = number,
                       .http = {.method = "POST", .path = form->path, .status = 200}};
        if (number % 17 == 0)
            event.http.path = "/v1/messages/count_tokens";
        assert_true(trace_writer_write_exchange(writer, &event, 0, request, reply, NULL));
    }
    assert_true(trace_writer_close(writer, NULL));
}

static void assert_same_key(const RequestKey *key, const RequestKey *expected)
{
    assert_ptr_equal(key->node, expected->node);
    assert_ptr_equal(key->tools, expected->tools);
    assert_ptr_equal(key->system, expected->system);
    assert_ptr_equal(key->attachments, expected->attachments);
    assert_ptr_equal(key->schemas, expected->schemas);
    assert_ptr_equal(key->settings, expected->settings);
}

/* Returns how many requests were shortened. */
static int compare_keys(const Recording *recording, MatchRules rules)
{
    RequestTree *tree = request_tree_new(recording, &rules);
    RecordedKeys *keys = recorded_keys_new(recording, tree);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(RequestKey));
    g_autoptr(GArray) lens = g_array_new(FALSE, FALSE, sizeof(size_t));
    ARRAY_EACH (const RecordedExchange, exchange, recording->exchanges) {
        KeyedRequest read;
        assert_true(recorded_keys_read(keys, exchange, &read, NULL));
        assert_int_equal(read.request != NULL, exchange->api != WIRE_API_NONE);
        g_array_append_val(found, read.key);
        g_array_append_val(lens, ((size_t){g_bytes_get_size(read.body)}));
        g_bytes_unref(read.body);
    }
    int shortened = 0;
    ARRAY_EACH (const RecordedExchange, exchange, recording->exchanges) {
        if (exchange->api == WIRE_API_NONE)
            continue;
        g_autoptr(GBytes) body = recording_request(recording, exchange, NULL);
        g_autoptr(WireRequest) whole =
            wire_request_parse(exchange->api, exchange->path, body, NULL);
        RequestKey expected = request_tree_follow(tree, whole, NULL);
        assert_same_key(&g_array_index(found, RequestKey, exchange_at), &expected);
        shortened += g_array_index(lens, size_t, exchange_at) < whole->body_len;
    }
    recorded_keys_free(keys);
    request_tree_free(tree);
    return shortened;
}

static void a_shortened_request_has_the_key_of_the_whole(void **state)
{
    const MatchRules rules[] = {{0}, {.strict = TRUE}, {.loose = TRUE}};
    const guint32 seeds = 9;
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        int shortened = 0;
        for (guint32 seed = 0; seed < seeds; seed++) {
            record(*state, &forms[i], seed);
            g_autoptr(Recording) recording = recording_load(*state, NULL);
            assert_non_null(recording);
            shortened += compare_keys(recording, rules[seed % G_N_ELEMENTS(rules)]);
        }
        assert_in_range(shortened, seeds * REQUESTS / 4, seeds * REQUESTS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(a_shortened_request_has_the_key_of_the_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
