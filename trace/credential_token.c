/* Tokens that their vendor has given a prefix. */
#include "trace/credential_text.h"
#include "trace/credential_value.h"

#define MIN_TOKEN_LEN 16
/* A prefix this long says enough by itself; after a shorter one the rest must look random. */
#define TELLING_PREFIX_LEN 7

typedef struct {
    const char *prefix;
    guint min_len;    /* with the prefix */
    guint max_len;    /* 0 for any */
    const char *also; /* what its rest holds besides letters, digits, - and _ */
} Token;

static const Token tokens[] = {
    /* Models */
    {"sk-ant-", 16, 0, ""},
    {"sk-proj-", 16, 0, ""},
    {"sk-", 23, 0, ""},
    {"hf_", 37, 37, ""},
    {"gsk_", 40, 0, ""},
    {"xai-", 60, 0, ""},
    {"pplx-", 40, 0, ""},
    {"r8_", 40, 40, ""},
    {"nvapi-", 40, 0, ""},
    {"pcsk_", 40, 0, ""},
    {"lsv2_", 40, 0, ""},
    {"tvly-", 32, 0, ""},
    {"api_org_", 42, 42, ""},
    {"ABSK", 100, 0, "+/="},
    {"bedrock-api-key-", 44, 0, "+/="},
    /* Clouds and hosts */
    {"AIza", 30, 48, ""},
    {"ya29.", 24, 0, "."},
    {"GOCSPX-", 24, 0, ""},
    {"1//0", 40, 0, "/"},
    {"AKIA", 20, 20, ""},
    {"ASIA", 20, 20, ""},
    {"LTAI", 20, 24, ""},
    {"dop_v1_", 60, 0, ""},
    {"doo_v1_", 60, 0, ""},
    {"dor_v1_", 60, 0, ""},
    {"HRKU-", 40, 0, ""},
    {"fo1_", 44, 0, ""},
    {"fm2_", 100, 0, "+/="},
    {"nfp_", 36, 0, ""},
    {"sbp_", 40, 0, ""},
    {"sb_secret_", 30, 0, ""},
    {"pscale_", 40, 0, "."},
    {"dapi", 36, 38, ""},
    {"tskey-", 30, 0, ""},
    {"amzn.mws.", 45, 45, ""},
    {"sk.eyJ", 60, 0, "."},
    {"sl.", 130, 0, ""},
    {"sha256~", 50, 50, "~"},
    /* Code and packages */
    {"ghp_", 24, 0, ""},
    {"gho_", 24, 0, ""},
    {"ghs_", 24, 0, ""},
    {"ghu_", 24, 0, ""},
    {"ghr_", 24, 0, ""},
    {"github_pat_", 30, 0, ""},
    {"glpat-", 24, 0, "."},
    {"gldt-", 24, 0, ""},
    {"glrt-", 24, 0, "."},
    {"glptt-", 24, 0, ""},
    {"glcbt-", 24, 0, ""},
    {"gloas-", 24, 0, ""},
    {"GR1348941", 29, 0, ""},
    {"ATATT3", 60, 0, "="},
    {"ATCTT3", 60, 0, "="},
    {"ATBB", 32, 40, ""},
    {"BBDC-", 40, 0, "+/"},
    {"oy2", 46, 46, ""},
    {"npm_", 40, 40, ""},
    {"pypi-Ag", 50, 0, ""},
    {"rubygems_", 57, 57, ""},
    {"dckr_pat_", 30, 0, ""},
    {"AKCp", 70, 0, ""},
    {"cmVmdGtu", 64, 64, ""},
    {"CCIPAT_", 40, 0, ""},
    {"bkua_", 40, 0, ""},
    {"sgp_", 44, 0, ""},
    {"squ_", 44, 44, ""},
    {"sqp_", 44, 44, ""},
    {"pul-", 44, 44, ""},
    /* Stores of secrets */
    {"hvs.", 28, 0, ""},
    {"hvb.", 100, 0, ""},
    {"hvr.", 28, 0, ""},
    {"dp.ct.", 40, 0, ""},
    {"dp.sa.", 40, 0, ""},
    {"dp.pt.", 40, 0, ""},
    {"dp.st.", 40, 0, "."},
    {"ops_eyJ", 100, 0, "+/="},
    {"AGE-SECRET-KEY-1", 70, 0, ""},
    /* Messages */
    {"xoxb-", 20, 0, ""},
    {"xoxp-", 20, 0, ""},
    {"xoxa-", 20, 0, ""},
    {"xoxr-", 20, 0, ""},
    {"xoxs-", 20, 0, ""},
    {"xoxc-", 20, 0, ""},
    {"xoxe", 40, 0, "."},
    {"xapp-", 20, 0, ""},
    {"SG.", 60, 75, "."},
    {"xkeysib-", 70, 0, ""},
    {"key-", 36, 36, ""},
    {"IGQVJ", 100, 0, ""},
    {"EAAC", 100, 0, ""},
    {"EAAM", 100, 0, ""},
    /* Payments */
    {"sk_live_", 20, 0, ""},
    {"sk_test_", 20, 0, ""},
    {"rk_live_", 20, 0, ""},
    {"rk_test_", 20, 0, ""},
    {"whsec_", 30, 0, "+/="},
    {"sq0atp-", 29, 0, ""},
    {"EAAA", 64, 64, ""},
    {"sq0csp-", 40, 0, ""},
    {"shpat_", 38, 38, ""},
    {"shpca_", 38, 38, ""},
    {"shppa_", 38, 38, ""},
    {"shpss_", 38, 38, ""},
    /* Monitoring and teamwork */
    {"glsa_", 40, 0, ""},
    {"glc_", 36, 0, "+/="},
    {"sntrys_", 60, 0, "+/="},
    {"sntryu_", 60, 0, ""},
    {"NRAK-", 32, 32, ""},
    {"dt0c01.", 90, 0, "."},
    {"PMAK-", 60, 0, ""},
    {"lin_api_", 40, 0, ""},
    {"ntn_", 44, 0, ""},
    {"figd_", 40, 0, ""},
    {"pat", 82, 82, "."},
    /* A JSON Web Token */
    {"eyJ", 30, 0, "."},
};

void credential_each_token_cue(AddCue add, void *data)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tokens); i++)
        add(tokens[i].prefix, CUE_TOKEN, data);
}

static gboolean follows_colour_code(Slice text, size_t at)
{
    if (byte_at(text, --at) != 'm')
        return FALSE;
    while (is_one_of(byte_at(text, at - 1), "0123456789;"))
        at--;
    return has_before(text, at, "\033[") || has_before(text, at, "\\u001b[");
}

/* Also after the minus of a diff or of ${KEY:-…}, after %3D, and where a tool has coloured it. */
static gboolean starts_token(Slice text, size_t at)
{
    return starts_word(text, at) || (text.data[at - 1] == '-' && starts_word(text, at - 1)) ||
           byte_at(text, at - 3) == '%' || follows_colour_code(text, at);
}

static gboolean fits(const Token *token, Slice word)
{
    size_t prefix_len = strlen(token->prefix);
    if (word.len < token->min_len || (token->max_len && word.len > token->max_len))
        return FALSE;
    if (strcmp(token->prefix, "eyJ") == 0)
        return memmem(word.data, word.len, ".eyJ", 4) != NULL;
    /* Not sk-fading-circle-spinner, npm_config_… or ghp_xxxxxxxx. */
    ValueKind kind = credential_value_kind((Slice){word.data + prefix_len, word.len - prefix_len});
    return kind >= (prefix_len < TELLING_PREFIX_LEN ? VALUE_RANDOM : VALUE_PASSWORD) ||
           (token->max_len && kind == VALUE_PASSWORD) ||
           (token->max_len && kind == VALUE_WORDS && !count_bytes(word, G_ASCII_PUNCT));
}

void credential_by_token(Slice text, size_t at, GArray *found)
{
    if (!starts_token(text, at) ||
        skip_word(within(text, at + MIN_TOKEN_LEN), at, "./~+") < at + MIN_TOKEN_LEN)
        return;
    for (const Token *token = tokens; token < tokens + G_N_ELEMENTS(tokens); token++) {
        if (!has_at(text, at, token->prefix))
            continue;
        Span span = {at, skip_word(text, at + strlen(token->prefix), token->also)};
        while (text.data[span.end - 1] == '.')
            span.end--;
        if (fits(token, slice_of_span(text, span)) && !credential_is_opaque(text, at)) {
            add_span(found, span);
            /* An AWS key's id is often listed with its secret. */
            if (has_at(text, at, "AKIA"))
                credential_soon_after(text, span.end, FALSE, found);
            return;
        }
    }
}
