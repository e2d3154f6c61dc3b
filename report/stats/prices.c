#include "report/stats/prices.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/pattern.h"
#include "base/text.h"

/* No token costs as much, but a million of them do. */
#define MAX_USD_PER_TOKEN 0.01
#define MAX_FORMS 16
#define TIER_KEY "_above_(\\d{1,6})k_tokens\\z"

typedef enum {
    RATE_INPUT,
    RATE_OUTPUT,
    RATE_CACHED,
    RATE_CACHE_WRITE,
    RATE_CACHE_WRITE_1H,
    RATE_REASONING,
} RateKind;

/* Each with the rate that stands for it where an entry has none. */
static const struct {
    const char *key;
    RateKind otherwise;
} rate_kinds[] = {
    [RATE_INPUT] = {"input_cost_per_token", RATE_INPUT},
    [RATE_OUTPUT] = {"output_cost_per_token", RATE_OUTPUT},
    [RATE_CACHED] = {"cache_read_input_token_cost", RATE_INPUT},
    [RATE_CACHE_WRITE] = {"cache_creation_input_token_cost", RATE_INPUT},
    [RATE_CACHE_WRITE_1H] = {"cache_creation_input_token_cost_above_1hr", RATE_CACHE_WRITE},
    [RATE_REASONING] = {"output_cost_per_reasoning_token", RATE_OUTPUT},
};

/* The forms of a model's name, each shorter than the last. The group of a pattern is what is left.
 */
static const char *const shortenings[] = {
    "\\A(.*)\\[\\w+\\]\\z",                   /* Claude Code's mark of a long context */
    "\\A[^/]*/(.*)",                          /* a provider or a gateway */
    "\\A(?:[a-z-]+\\.){1,2}([a-z].*-.*)",     /* Bedrock's region and vendor */
    "\\A(.*)-v\\d+:\\d+\\z",                  /* Bedrock's version */
    "\\A(.*)[-@]20\\d\\d-?\\d\\d-?\\d\\d\\z", /* a date */
};

/* Where the makers' own prices are, if they are not under the bare name. */
static const char *const makers[] = {"", "anthropic/", "openai/", "gemini/"};

typedef struct {
    RateKind kind;
    gint64 above; /* it is for all of a request with more input than this; -1 for any request */
    double usd;
} Rate;

struct ModelPrice {
    const char *name;
    GArray *rates; /* of Rate */
};

struct Prices {
    char *path;
    cJSON *entries;
    GHashTable *found; /* the name of a model to its ModelPrice, or to NULL */
};

char *prices_default_path(void)
{
    return g_build_filename(g_get_user_config_dir(), "gatepost", "prices.json", NULL);
}

static void model_price_free(ModelPrice *price)
{
    if (!price)
        return;
    g_array_unref(price->rates);
    g_free(price);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ModelPrice, model_price_free)

static cJSON *parse_entries(const char *path, const char *text, size_t len, GError **error)
{
    if (memchr(text, '\0', len)) {
        error_set(error, ERROR_INPUT,
                  "%s is not text in UTF-8; if it is in UTF-16, convert it with "
                  "iconv -f UTF-16 -t UTF-8",
                  path);
        return NULL;
    }
    text = text_skip_mark(text);
    g_autoptr(cJSON) entries = json_parse(text, strlen(text));
    if (!entries) {
        const char *stop = text;
        cJSON_Delete(cJSON_ParseWithOpts(text, &stop, TRUE));
        int line = 1;
        for (const char *at = text; at < stop; at++)
            line += *at == '\n';
        error_set(error, ERROR_INPUT, "%s:%d: this is not valid JSON", path, line);
        return NULL;
    }
    if (!cJSON_IsObject(entries) || json_member(entries, rate_kinds[RATE_INPUT].key)) {
        error_set(error, ERROR_INPUT, "%s must be an object with an entry for each model, as in %s",
                  path, PRICES_EXAMPLE);
        return NULL;
    }
    return g_steal_pointer(&entries);
}

Prices *prices_load(const char *path, GError **error)
{
    g_autofree char *text = NULL;
    gsize len = 0;
    g_autoptr(GError) problem = NULL;
    if (!g_file_get_contents(path, &text, &len, &problem)) {
        error_set(error, ERROR_INPUT, "cannot read the prices: %s", problem->message);
        return NULL;
    }
    cJSON *entries = parse_entries(path, text, len, error);
    if (!entries)
        return NULL;
    Prices *prices = g_new(Prices, 1);
    *prices = (Prices){
        g_strdup(path), entries,
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)model_price_free)};
    return prices;
}

void prices_free(Prices *prices)
{
    g_hash_table_unref(prices->found);
    cJSON_Delete(prices->entries);
    g_free(prices->path);
    g_free(prices);
}

/* A number may be in quotes. NAN for anything else. */
static double read_number(const cJSON *value)
{
    if (!cJSON_IsString(value))
        return cJSON_GetNumberValue(value);
    char *end = NULL;
    double number = g_ascii_strtod(value->valuestring, &end);
    return end > value->valuestring && !end[strspn(end, " ")] ? number : NAN;
}

static gboolean add_rate(const Prices *prices, ModelPrice *price, const cJSON *member, Rate rate,
                         GError **error)
{
    rate.usd = read_number(member);
    if (rate.usd >= 0 && rate.usd < MAX_USD_PER_TOKEN) {
        g_array_append_val(price->rates, rate);
        return TRUE;
    }
    g_autofree char *printed = json_print(member);
    return error_set(error, ERROR_INPUT,
                     "%s: %s of \"%s\" is %.40s, but must be the dollars for one token, such as "
                     "3e-06 for $3 a million",
                     prices->path, member->string, price->name, printed);
}

static gboolean read_rates(const Prices *prices, ModelPrice *price, const cJSON *holder,
                           gint64 above, GError **error)
{
    JSON_EACH (member, cJSON_IsObject(holder) ? holder : NULL) {
        g_autofree char *thousands = pattern_capture(TIER_KEY, member->string);
        g_autofree char *tier = thousands ? g_strdup_printf("_above_%sk_tokens", thousands) : NULL;
        Rate rate = {.above = thousands ? g_ascii_strtoll(thousands, NULL, 10) * 1000 : above};
        for (; rate.kind < G_N_ELEMENTS(rate_kinds) && !cJSON_IsNull(member); rate.kind++) {
            g_autofree char *key = g_strconcat(rate_kinds[rate.kind].key, tier, NULL);
            if (g_str_equal(member->string, key) && !add_rate(prices, price, member, rate, error))
                return FALSE;
        }
    }
    return TRUE;
}

/* NULL if the entry has none of that kind. */
static const Rate *find_rate(const ModelPrice *price, RateKind kind, gint64 input)
{
    const Rate *best = NULL;
    for (guint i = 0; i < price->rates->len; i++) {
        const Rate *rate = &g_array_index(price->rates, Rate, i);
        if (rate->kind == kind && rate->above < input && (!best || rate->above >= best->above))
            best = rate;
    }
    return best;
}

/* Sets `found`, unless the entry has no price by the token. */
static gboolean read_entry(const Prices *prices, const cJSON *entry, ModelPrice **found,
                           GError **error)
{
    g_autoptr(ModelPrice) price = g_new(ModelPrice, 1);
    *price = (ModelPrice){entry->string, g_array_new(FALSE, FALSE, sizeof(Rate))};
    if (!read_rates(prices, price, entry, -1, error))
        return FALSE;
    JSON_EACH (tier, json_member(entry, "tiered_pricing")) {
        gint64 above = json_int(tier, "range.0", 0);
        if (!read_rates(prices, price, tier, above > 0 ? above : -1, error))
            return FALSE;
    }
    gboolean has_input = find_rate(price, RATE_INPUT, 0) != NULL;
    gboolean has_output = find_rate(price, RATE_OUTPUT, 0) != NULL;
    if (has_input != has_output)
        return error_set(error, ERROR_INPUT, "%s: \"%s\" has no %s", prices->path, price->name,
                         rate_kinds[has_input ? RATE_OUTPUT : RATE_INPUT].key);
    if (has_input)
        *found = g_steal_pointer(&price);
    return TRUE;
}

/* In lower case, with the name itself first. */
static GPtrArray *list_forms(const char *name)
{
    GPtrArray *forms = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(forms, g_ascii_strdown(name, -1));
    for (size_t i = 0; i < G_N_ELEMENTS(shortenings); i++) {
        for (char *shorter;
             forms->len < MAX_FORMS &&
             (shorter = pattern_capture(shortenings[i], forms->pdata[forms->len - 1]));)
            g_ptr_array_add(forms, shorter);
    }
    return forms;
}

/* Of two entries with one name, the later counts, as it does for LiteLLM. */
static const cJSON *find_named(const Prices *prices, const char *prefix, const char *name)
{
    g_autofree char *key = g_strconcat(prefix, name, NULL);
    const cJSON *found = NULL;
    JSON_EACH (entry, prices->entries) {
        if (g_ascii_strcasecmp(entry->string, key) == 0)
            found = entry;
    }
    return found;
}

/* An entry under a longer form of the name, if there is only one such. Providers differ in their
 * prices for one model, so nothing is chosen among several. */
static const cJSON *find_longer(const Prices *prices, const char *name)
{
    const cJSON *found = NULL;
    JSON_EACH (entry, prices->entries) {
        g_autoptr(GPtrArray) forms = list_forms(entry->string);
        if (!g_ptr_array_find_with_equal_func(forms, name, g_str_equal, NULL))
            continue;
        if (found)
            return NULL;
        found = entry;
    }
    return found;
}

static const cJSON *find_entry(const Prices *prices, const char *model)
{
    g_autoptr(GPtrArray) forms = list_forms(model);
    const cJSON *entry = NULL;
    ARRAY_EACH (const char, form, forms) {
        for (size_t i = 0; !entry && i < G_N_ELEMENTS(makers); i++)
            entry = find_named(prices, makers[i], form);
    }
    ARRAY_EACH (const char, form, entry ? NULL : forms)
        entry = find_longer(prices, form);
    return entry;
}

gboolean prices_find(Prices *prices, const char *model, const ModelPrice **price, GError **error)
{
    *price = NULL;
    if (!prices || !model ||
        g_hash_table_lookup_extended(prices->found, model, NULL, (gpointer *)price))
        return TRUE;
    const cJSON *entry = find_entry(prices, model);
    ModelPrice *found = NULL;
    if (entry && !read_entry(prices, entry, &found, error))
        return FALSE;
    g_hash_table_insert(prices->found, g_strdup(model), found);
    *price = found;
    return TRUE;
}

const char *model_price_name(const ModelPrice *price)
{
    return price->name;
}

gboolean model_price_has_cache_rate(const ModelPrice *price)
{
    return find_rate(price, RATE_CACHED, G_MAXINT64) != NULL;
}

gboolean model_price_has_cache_write_rate(const ModelPrice *price)
{
    return find_rate(price, RATE_CACHE_WRITE, G_MAXINT64) != NULL;
}

double model_price_apply(const ModelPrice *price, const TokenCounts *tokens)
{
    const gint64 counts[] = {
        [RATE_INPUT] = tokens->input - tokens->cached - tokens->cache_write,
        [RATE_OUTPUT] = tokens->output - tokens->reasoning,
        [RATE_CACHED] = tokens->cached,
        [RATE_CACHE_WRITE] = tokens->cache_write - tokens->cache_write_1h,
        [RATE_CACHE_WRITE_1H] = tokens->cache_write_1h,
        [RATE_REASONING] = tokens->reasoning,
    };
    double usd = 0;
    for (RateKind kind = 0; kind < G_N_ELEMENTS(counts); kind++) {
        const Rate *rate = NULL;
        for (RateKind tried = kind; !rate; tried = rate_kinds[tried].otherwise)
            rate = find_rate(price, tried, tokens->input);
        usd += (double)counts[kind] * rate->usd;
    }
    return usd;
}
