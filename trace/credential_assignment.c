/* Credentials that the name before them gives away: where the value of a name stands, in each of
 * the syntaxes that people write. */
#include "trace/credential_pair.h"
#include "trace/credential_value.h"

#define MAX_TYPE_LEN 24
#define MAX_JUDGED_LEN 256
#define MAX_HEADER_WORDS 4

/* Whether the mark at `at` ends a value, as it does before the next NAME= or the next command. */
static gboolean ends_value(Slice text, Character mark)
{
    char next = character_at(text, mark.end).byte;
    if (mark.byte == '<')
        return next == '/';
    if (is_one_of(mark.byte, "&|") && next == mark.byte)
        return TRUE;
    if (!is_one_of(mark.byte, "&;,"))
        return FALSE;
    size_t word_end =
        skip_word(within(text, mark.end + MAX_NAME_LEN), mark.end, mark.byte == ';' ? " ." : ".");
    return word_end > mark.end && byte_at(text, word_end) == '=' &&
           !credential_value_is_random(slice_of_span(text, (Span){mark.end, word_end}));
}

/* A value with whatever marks a password may hold, less those that close the text around it. */
static Span find_whole(Slice text, size_t at)
{
    Span value = {at, at};
    for (int depth = 0; at - value.start < MAX_VALUE_LEN;) {
        if (g_ascii_isalnum(byte_at(text, at))) {
            value.end = at = skip_alphanumeric(text, at);
            continue;
        }
        Character next = character_at(text, at);
        if ((guchar)next.byte <= ' ' || is_one_of(next.byte, "\"'`") ||
            (!g_ascii_isalnum(next.byte) && ends_value(text, next)))
            break;
        depth += is_one_of(next.byte, "([{") - is_one_of(next.byte, ")]}");
        at = next.end;
        if (!is_one_of(next.byte, depth < 0 ? ")]},;.\\" : ",;\\"))
            value.end = at;
    }
    if (value.end - value.start > 2 && has_before(text, value.end, ":*"))
        value.end -= 2;
    return value;
}

static gboolean is_last_word(Slice text, size_t at)
{
    return ends_line(text, find_whole(within(text, at + MAX_JUDGED_LEN), at).end);
}

/* A call, a subscript or a path of members, such as getenv("KEY"), keys[0] or config.key2. */
static gboolean is_expression(Slice text, Span value)
{
    size_t start = skip(text, value.start, "!&*@$(");
    size_t end = skip(text, start, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_$");
    char mark = character_at(text, end).byte;
    if (end == start || g_ascii_isdigit(text.data[start]) || !is_one_of(mark, "([<!.?:-") ||
        credential_value_is_random(slice_of_span(text, (Span){start, end})))
        return FALSE;
    if (is_one_of(mark, "([<") || has_at(text, end, "!("))
        return end - start > 2 || is_one_of(byte_at(text, value.end - 1), ")]>([");
    if (mark != '.' && !has_at(text, end, "?.") && !has_at(text, end, "::") &&
        !has_at(text, end, "->"))
        return FALSE;
    /* Tokens hold dots too, but then a long part is random. */
    for (Span part = {end, end}; part.start < value.end; part.start = part.end + 1) {
        part.end = skip_word(text, part.start, "+/");
        if (part.end - part.start >= MIN_TOKEN_LEN &&
            credential_value_is_random(slice_of_span(text, part)))
            return FALSE;
    }
    return TRUE;
}

/* The words of a header's value, up to the name of the next header. Where names have no colon to
 * tell them by, a few words. */
static void consider_header(const Name *name, Binding binding, size_t at)
{
    Slice text = name->text;
    Span line = {at, skip_until(text, at, "'`")};
    if (is_expression(text, line))
        return;
    size_t words = has_before(text, at, ": ") ? MAX_VALUE_LEN : MAX_HEADER_WORDS;
    while (--words && line.end - at < MAX_VALUE_LEN && byte_at(text, line.end) == ' ' &&
           text.data[line.end - 1] != ':')
        line.end = skip_until(text, line.end + 1, "'`");
    credential_pair_judge(name, binding, line);
}

/* In a config file a password may be one plain word, which code would read as a variable. It stands
 * last on its line, soon after a user's name. */
static gboolean is_plain_password(const Name *name, Span value)
{
    Slice text = name->text;
    Slice word = slice_of_span(text, value);
    Slice before = within(text, name->span.start);
    gboolean is_attribute =
        has_before(text, name->span.start, ".") && has_before(text, value.start, " ");
    return name->class == NAME_PASSWORD && word.len >= MIN_SECRET_LEN && !is_attribute &&
           skip(word, 0, G_CSET_a_2_z) == word.len && ends_line(text, value.end) &&
           is_one_of(byte_at(text, skip(text, name->span.end, " ")), ":=") &&
           credential_name_class(word) == NAME_PLAIN &&
           (is_near(before, before.len, MAX_NAME_LEN, "user") ||
            is_near(before, before.len, MAX_NAME_LEN, "User"));
}

static void consider_word(const Name *name, Binding binding, size_t at)
{
    Slice text = name->text;
    Span value = find_whole(text, at);
    gboolean meets_cut = name->is_cut && value.end + MAX_ESCAPE_LEN >= text.len;
    if (binding != BINDING_VARIABLE && (meets_cut || !ends_line(text, value.end))) {
        value.end = MIN(value.end, skip_until(text, at, "()[]{}<>,;?|"));
        if (is_one_of(byte_at(text, value.end), "([") || byte_at(text, value.end - 1) == ':')
            return;
    }
    if (value.end <= value.start || is_expression(text, value))
        return;
    /* An identifier such as password2 names a credential, and is none. */
    Slice word = slice_of_span(text, value);
    if (binding == BINDING_BARE && !credential_value_is_random(word) &&
        (is_one_of(byte_at(text, value.end), ",;)") ||
         (skip_word(word, 0, "") == word.len && credential_name_class(word) >= NAME_VAGUE &&
          !g_ascii_isdigit(byte_at(word, word.len - 2)))))
        return;
    credential_pair_judge(
        name, binding == BINDING_BARE && is_plain_password(name, value) ? BINDING_LITERAL : binding,
        value);
}

/* A value is read to its end only if its start is a secret, or a long run of names would be read
 * again for each of them. */
static void consider_bare(const Name *name, Binding binding, size_t at)
{
    gboolean is_header = name->class >= NAME_AUTHORIZATION;
    Name clipped = *name;
    clipped.text = within(name->text, at + MAX_JUDGED_LEN);
    guint count = name->found->len;
    if (skip_until(clipped.text, at, "") + MAX_ESCAPE_LEN >= at + MAX_JUDGED_LEN) {
        (is_header ? consider_header : consider_word)(&clipped, binding, at);
        if (name->found->len == count)
            return;
        g_array_set_size(name->found, count);
    }
    (is_header ? consider_header : consider_word)(name, binding, at);
}

static void consider_value(const Name *name, Binding binding, size_t at)
{
    Slice text = name->text;
    Span value;
    /* YAML's | and > put the value on the next line. */
    if (is_one_of(character_at(text, at).byte, "|>") &&
        ends_line(text, skip(text, character_at(text, at).end, "+-"))) {
        size_t line = next_line(text, at);
        if (line)
            consider_bare(name, BINDING_BESIDE, skip_margin(text, line));
        return;
    }
    /* As in b"…", r'…', N'…' and @"…". */
    if (is_one_of(byte_at(text, at), "bruLN@") && find_quoted(text, at + 1, &value) &&
        name->quote.byte != '"')
        at++;
    Character open = character_at(text, at);
    gboolean is_member = name->quote.byte == '"';
    if (is_member && open.byte == '"' && open.slashes != name->quote.slashes)
        return;
    if (is_member && open.byte == '"' ? find_opened(text, at, &value)
                                      : find_quoted(text, at, &value))
        credential_pair_judge(name, binding == BINDING_BARE ? BINDING_LITERAL : binding, value);
    else if (!name->quote.byte)
        consider_bare(name, binding, at);
}

/* In a URL's query, or in the body of a form. */
static gboolean is_in_query(const Name *name, size_t value)
{
    Slice text = name->text;
    size_t start = name->span.start;
    if (is_one_of(byte_at(text, start - 1), "?&") || has_before(text, start, "\\u0026") ||
        has_before(text, start, "amp;") ||
        (byte_at(text, start - 1) == ';' && is_near(text, start, MAX_JUDGED_LEN, "jdbc:")))
        return TRUE;
    if (start && !is_one_of(text.data[start - 1], "\"'"))
        return FALSE;
    Character next = character_at(text, skip_word(text, value, ".~+/%"));
    return next.byte == '&' && ends_value(text, next);
}

static void consider_query(const Name *name, size_t at)
{
    Span value = {at, skip_word(name->text, at, ".~+/=%:!*@$")};
    Slice text = slice_of_span(name->text, value);
    ValueKind kind = credential_value_kind(text);
    if (kind == VALUE_PLACEHOLDER || name->class == NAME_PROXY ||
        credential_name_repeats(slice_of_span(name->text, name->span), text))
        return;
    if (name->class >= NAME_TOKEN || has_before(name->text, name->span.end, "key") ||
        (kind >= VALUE_PASSWORD && text.len >= MIN_SECRET_LEN))
        add_span(name->found, value);
}

/* The name is itself a value, and the secret is that of the next member or attribute: in
 * Kubernetes's YAML, in JSON, and in XML. */
static gboolean consider_next_member(Name name, size_t at)
{
    Slice text = name.text;
    /* Or of the first member of an object: "token": {"value": "…"}. */
    size_t brace = skip(text, at + 1, " ");
    if (byte_at(text, at) == ':' && byte_at(text, brace) == '{')
        at = brace + 1;
    at = skip_characters(text, at, BLANKS "\r,");
    if (character_at(text, at).byte == '\n')
        at = skip_margin(text, character_at(text, at).end);
    Character open = character_at(text, at);
    at = is_one_of(open.byte, "\"'") ? open.end : at;
    size_t end = skip_word(text, at, "");
    if (end - at < strlen("value") || !has_any_case_at(text, end - strlen("value"), "value"))
        return FALSE;
    Character close = character_at(text, end);
    name.quote = is_one_of(close.byte, "\"'") ? close : (Character){0};
    size_t sign = skip(text, name.quote.byte ? close.end : end, " ");
    if (!is_one_of(byte_at(text, sign), ":="))
        return FALSE;
    at = skip(text, sign + 1, " ");
    gboolean is_variable = is_upper_case(slice_of_span(text, name.span)) && text.data[sign] == ':';
    consider_value(&name, is_variable && !name.quote.byte ? BINDING_VARIABLE : BINDING_BARE, at);
    return TRUE;
}

/* <password>VALUE</password>, or <entry key="password">VALUE</entry>. */
static void consider_element(const Name *name, size_t at)
{
    Span value = {at, skip_until(name->text, at, "<>")};
    Character close = character_at(name->text, value.end);
    if (close.byte == '<' && character_at(name->text, close.end).byte == '/')
        credential_pair_judge(name, BINDING_LITERAL, value);
}

/* <name>password</name><value>VALUE</value>, from the first closing tag. */
static void consider_next_element(const Name *name, size_t at)
{
    Slice text = name->text;
    at = skip_characters(text, skip_word(text, at, "/"), ">" BLANKS "\r");
    if (character_at(text, at).byte == '\n')
        at = skip_margin(text, character_at(text, at).end);
    Character open = character_at(text, at);
    Character close = character_at(text, skip_word(text, open.end, ""));
    if (open.byte == '<' && close.byte == '>' && has_any_case_at(text, open.end, "value"))
        consider_element(name, close.end);
}

/* Past the type in `password: str = "…"`, if a string is assigned after it. */
static size_t skip_type(Slice text, size_t at)
{
    size_t sign =
        skip_characters(text, skip_word(text, skip_characters(text, at, "&"), "[]?"), " ");
    size_t value = skip(text, sign + 1, " ");
    gboolean is_typed = sign > at && sign - at < MAX_TYPE_LEN && text.data[sign - 1] == ' ' &&
                        byte_at(text, sign) == '=' &&
                        is_one_of(character_at(text, value).byte, "\"'");
    return is_typed ? value : at;
}

static void consider_after_sign(const Name *name, size_t sign)
{
    Slice text = name->text;
    Slice word = slice_of_span(text, name->span);
    size_t end = character_at(text, sign).end;
    char second = character_at(text, end).byte;
    gboolean is_tight = sign == name->span.end && !is_one_of(second, BLANKS);
    /* Not a::b, a URL, SQL's :parameter, or a test's report. */
    if (text.data[sign] == ':' &&
        (second == ':' ||
         (name->quote.byte && has_before(text, name->span.start - name->quote.slashes - 1, "? ")) ||
         has_at(text, end, "//") || has_before(text, sign, " PASS") ||
         (text.data[sign - 1] == ' ' && !name->quote.byte && !is_one_of(second, "= "))))
        return;
    if (text.data[sign] != ':' && second == '=') {
        consider_value(name, BINDING_BESIDE, skip(text, end, "= "));
        return;
    }
    /* :=, => and the default in ${NAME:-…} */
    if (text.data[sign] == ':' ? second == '=' || (is_tight && second == '-') : second == '>')
        end = character_at(text, end).end;
    size_t at = skip_characters(text, end, BLANKS);
    if (text.data[sign] == ':') {
        at = skip_type(text, at);
        /* Compose files and workflows set variables so. */
        gboolean is_variable = is_upper_case(word) && !name->quote.byte && !is_tight &&
                               name->class != NAME_TOKEN && is_last_word(text, at) &&
                               !is_one_of(character_at(text, at).byte, "\"'");
        consider_value(name, is_variable ? BINDING_VARIABLE : BINDING_BARE, at);
        return;
    }
    char before = byte_at(text, name->span.start - 1);
    if (is_tight && !is_upper_case(word) && is_in_query(name, at)) {
        consider_query(name, at);
        return;
    }
    /* A connection string has Password=… after a semicolon. */
    gboolean is_variable = is_upper_case(word) || word.data[0] == '-' ||
                           (before == ';' && g_ascii_isupper(word.data[0]));
    /* A shell's NAME= with a blank after it is empty. */
    if (sign == name->span.end && at > end && is_variable)
        return;
    consider_value(name, is_tight && is_variable ? BINDING_VARIABLE : BINDING_BARE, at);
}

/* Whether "machine HOST login USER " or "default login USER " stands before `at`. */
static gboolean is_in_netrc(Slice text, size_t at)
{
    size_t user = at - 1;
    while (at - user < MAX_NAME_LEN && g_ascii_isgraph(byte_at(text, user - 1)))
        user--;
    return has_before(text, user, "default login ") ||
           (has_before(text, user, " login ") && is_near(text, user, MAX_NAME_LEN, "machine "));
}

/* An option, a statement of SQL, a line of .netrc or of a server's config, or a sentence. */
static void consider_after_blank(Name name, size_t at)
{
    Slice text = name.text;
    Slice word = slice_of_span(text, name.span);
    Span value;
    if (has_any_case_at(word, 0, "identified")) {
        if (has_any_case_at(text, at, "with "))
            at = skip(text, skip_word(text, at + strlen("with "), "'"), " ");
        size_t start = skip(text, at + strlen("by"), " ");
        gboolean is_prose = !is_upper_case(word) && find_quoted(text, start, &value) &&
                            credential_value_kind(slice_of_span(text, value)) < VALUE_PASSWORD;
        if (has_any_case_at(text, at, "by ") && !is_prose)
            consider_value(&name, BINDING_BARE, start);
        return;
    }
    if (name.class < NAME_VAGUE || name.class == NAME_COOKIE)
        return;
    if (find_quoted(text, at, &value)) {
        gboolean is_statement = word.data[0] == '-' ||
                                (is_upper_case(word) && name.class >= NAME_KEY) ||
                                (name.class == NAME_PASSWORD &&
                                 byte_at(text, character_at(text, value.end).end) == ';');
        credential_pair_judge(&name, is_statement ? BINDING_LITERAL : BINDING_BESIDE, value);
        return;
    }
    if (has_at(text, at, "is ") || has_at(text, at, "is: ")) {
        consider_value(&name, name.class == NAME_PASSWORD ? BINDING_BARE : BINDING_BESIDE,
                       skip(text, at + strlen("is"), ": "));
        return;
    }
    if (is_one_of(byte_at(text, at), "-([{") || has_at(text, at, "id=") ||
        has_before(text, name.span.start, "#define ") || has_before(text, name.span.start, "/"))
        return;
    gboolean is_last = name.class == NAME_PASSWORD && is_last_word(text, at);
    /* A word with a digit after a long option is its value, and no prose about it. */
    Span next = {at, skip_alphanumeric(within(text, at + MAX_JUDGED_LEN), at)};
    gboolean is_option_value =
        has_at(word, 0, "--") && count_bytes(slice_of_span(text, next), G_ASCII_DIGIT);
    if (is_option_value || (is_last && is_in_netrc(text, name.span.start)))
        consider_bare(&name, BINDING_VARIABLE, at);
    else
        consider_bare(&name, is_last || word.data[0] == '-' ? BINDING_BARE : BINDING_BESIDE, at);
}

/* As in setenv("API_KEY", "…"), ["--password", "…"], setPassword("…") and env.API_KEY || "…". */
static void consider_operand(const Name *name, size_t at)
{
    Span value;
    at = skip_characters(name->text, at, BLANKS);
    Character open = character_at(name->text, at);
    if (name->quote.byte && open.slashes != name->quote.slashes)
        return;
    Slice word = slice_of_span(name->text, name->span);
    if (!find_quoted(name->text, at, &value) ||
        byte_at(name->text, character_at(name->text, value.end).end) == ':')
        return;
    gboolean is_chosen = (word.data[0] == '-' || is_upper_case(word)) &&
                         name->class == NAME_PASSWORD &&
                         credential_value_kind(slice_of_span(name->text, value)) == VALUE_PASSWORD;
    credential_pair_judge(name, is_chosen ? BINDING_LITERAL : BINDING_BESIDE, value);
}

static void consider_name(Name name)
{
    Slice text = name.text;
    size_t end = name.quote.byte ? name.quote.end : name.span.end;
    if (consider_next_member(name, end))
        return;
    /* As in config["password"] = and char password[] =. */
    end += has_at(text, end, "[]") ? 2 : name.quote.byte && byte_at(text, end) == ']';
    size_t sign = skip_characters(text, end, BLANKS);
    sign += has_at(text, sign, "?=");
    Character mark = character_at(text, sign);
    if (is_one_of(mark.byte, ":="))
        consider_after_sign(&name, sign);
    else if (mark.byte == '>' && sign == end)
        consider_element(&name, mark.end);
    else if (mark.byte == '<' && byte_at(text, mark.end) == '/')
        consider_next_element(&name, mark.end);
    else if (name.quote.byte ? mark.byte == ',' : mark.byte == '(' && name.class >= NAME_KEY)
        consider_operand(&name, mark.end);
    else if (has_at(text, sign, "||") || has_at(text, sign, "??"))
        consider_operand(&name, sign + 2);
    else if (sign > end && !name.quote.byte)
        consider_after_blank(name, sign);
}

/* Most names stand in prose, before a short word, or are called with no string. */
static gboolean may_have_value(Slice text, Character after)
{
    if (after.byte == '(')
        return is_one_of(character_at(text, after.end).byte, "\"'");
    size_t end = after.end;
    while (end - after.end < MIN_SECRET_LEN && g_ascii_islower(byte_at(text, end)))
        end++;
    return after.byte != ' ' || end == after.end || byte_at(text, end) != ' ' ||
           has_at(text, after.end, "is ") || has_at(text, after.end, "by ") ||
           has_at(text, after.end, "with ") || has_at(text, after.end, "for ") ||
           has_at(text, after.end, "string ");
}

/* In prose a name may be two words: API key, Access Key. */
static void add_word_before(Name *name)
{
    static const char *const words[] = {"api ", "access ", "secret ", "private "};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (has_any_case_at(name->text, name->span.start - strlen(words[i]), words[i]) &&
            has_any_case_at(name->text, name->span.start, "key")) {
            name->span.start -= strlen(words[i]);
            name->class = NAME_KEY;
        }
    }
}

void credential_by_name(Slice text, gboolean is_cut, size_t at, GArray *found)
{
    Name name = {.text = text, .is_cut = is_cut, .span = {at, at + CUE_LEN}, .found = found};
    while (is_word(byte_at(text, name.span.end)) && name.span.end - at < MAX_NAME_LEN)
        name.span.end++;
    Character after = character_at(text, name.span.end);
    if (!is_one_of(after.byte, " =:\"'\t(<>[)*\r\n") || !may_have_value(text, after) ||
        !credential_name_has_stem(text, at))
        return;
    while (!starts_word(text, name.span.start) && at - name.span.start < MAX_NAME_LEN)
        name.span.start--;
    name.class = credential_name_class(slice_of_span(text, name.span));
    if (name.class == NAME_IN_QUERY)
        add_word_before(&name);
    if (name.class == NAME_PLAIN || (name.class == NAME_IN_QUERY && after.byte != '=' &&
                                     !has_before(text, name.span.end, "code")))
        return;

    name.quote = is_one_of(after.byte, "\"'") ? after : (Character){0};
    guint count = found->len;
    consider_name(name);
    if (found->len == count && name.class >= NAME_SECRET && name.class <= NAME_PASSWORD)
        credential_soon_after(text, name.span.end, name.class == NAME_PASSWORD, found);
}
