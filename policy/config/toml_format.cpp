/* The one C++ file: it turns toml++'s tree into ours. */

/* Compiled in, so that no shared library slows the program's start. */
#undef TOML_HEADER_ONLY
#undef TOML_SHARED_LIB
#define TOML_EXCEPTIONS 0
#define TOML_ENABLE_FORMATTERS 0
/* Codex reads TOML 1.1, where an inline table may span lines. */
#define TOML_ENABLE_UNRELEASED_FEATURES 1
/* Some bad input trips an assertion just before the parser would report it. */
#undef NDEBUG
#define TOML_ASSERT(condition) static_cast<void>(0)

#include <algorithm>
#include <cmath>
#include <glib.h>
#include <toml++/toml.h>
#include <vector>

extern "C" {
#include "policy/config/formats.h"
}

namespace
{

class Converter
{
  public:
    explicit Converter(ConfigReading *source)
        : reading(source), offsets(config_reading_offsets(source))
    {
        for (guint i = 0; i + 1 < offsets->len; i++) {
            if (reading->text[g_array_index(offsets, gsize, i)] == '\n')
                line_starts.push_back(i + 1);
        }
    }

    ~Converter()
    {
        g_array_unref(offsets);
    }

    cJSON *convert(const toml::node &node, guint depth)
    {
        if (depth > CONFIG_MAX_DEPTH)
            return config_reading_fail(reading, node.source().begin.line,
                                       "nested more than %d deep", CONFIG_MAX_DEPTH);
        if (node.is_table())
            return convert_table(*node.as_table(), depth);
        if (node.is_array())
            return convert_array(*node.as_array(), depth);
        return convert_scalar(node);
    }

  private:
    ConfigReading *reading;
    GArray *offsets;
    std::vector<gsize> line_starts = {0}; /* counted in characters */

    gsize offset_of(toml::source_position position) const
    {
        gsize line = std::clamp<gsize>(position.line, 1, line_starts.size());
        gsize character = line_starts[line - 1] + position.column - 1;
        return g_array_index(offsets, gsize, std::min<gsize>(character, offsets->len - 1));
    }

    /* From the last name of a dotted key back to its first. */
    gsize key_start(gsize start) const
    {
        std::string_view text(reading->text, reading->len);
        for (;;) {
            gsize dot = start ? text.find_last_not_of(" \t", start - 1) : text.npos;
            if (dot == text.npos || text[dot] != '.')
                return start;
            start = text.find_last_not_of(" \t", dot - 1);
            char last = text[start];
            if (last != '"' && last != '\'') {
                start = text.find_last_of(" \t\n.,{", start) + 1;
                continue;
            }
            do
                start = text.rfind(last, start - 1);
            while (last == '"' && start > 0 && text[start - 1] == '\\');
        }
    }

    /* `key` is NULL for an item of an array. */
    void mark(const cJSON *value, const toml::node &node, const toml::key *key)
    {
        gsize start = offset_of(node.source().begin);
        gsize end = offset_of(node.source().end);
        guint line = node.source().begin.line;
        const toml::table *table = node.as_table();
        if (table && !table->is_inline()) {
            end = is_header_of(*table, start) ? header_end(start) : start;
        } else if (is_list_of_headers(node)) {
            end = start;
        } else if (key) {
            start = offset_of(key->source().begin);
            config_reading_mark(reading, value, line, start, end)->start = key_start(start);
            return;
        }
        config_reading_mark(reading, value, line, start, end);
    }

    static bool is_list_of_headers(const toml::node &node)
    {
        const toml::table *first =
            node.is_array_of_tables() ? (*node.as_array())[0].as_table() : nullptr;
        return first && !first->is_inline();
    }

    /* A dotted key makes a table with no header, and [a.b] gives its place to `a` too. */
    bool is_header_of(const toml::table &table, gsize start) const
    {
        for (const auto &[key, node] : table) {
            if (node.source().begin == table.source().begin)
                return false;
        }
        return reading->text[start] == '[';
    }

    gsize header_end(gsize start) const
    {
        const char *at = reading->text + start;
        for (char quote = 0; *at && (quote || *at != ']'); at++) {
            if (quote == '"' && *at == '\\')
                at++;
            else if (*at == quote)
                quote = 0;
            else if (!quote && (*at == '"' || *at == '\''))
                quote = *at;
        }
        return at + strspn(at, "]") - reading->text;
    }

    /* toml++ sorts keys by name, so they are put back in the file's order. */
    cJSON *convert_table(const toml::table &table, guint depth)
    {
        std::vector<std::pair<const toml::key *, const toml::node *>> members;
        for (const auto &[key, node] : table)
            members.emplace_back(&key, &node);
        std::sort(members.begin(), members.end(), [](const auto &left, const auto &right) {
            return left.first->source().begin < right.first->source().begin;
        });
        cJSON *object = cJSON_CreateObject();
        for (const auto &[key, node] : members) {
            cJSON *value = convert(*node, depth + 1);
            if (!value) {
                cJSON_Delete(object);
                return nullptr;
            }
            g_autofree char *name = g_utf8_make_valid(key->data(), key->length());
            cJSON_AddItemToObject(object, name, value);
            mark(value, *node, key);
        }
        return object;
    }

    cJSON *convert_array(const toml::array &items, guint depth)
    {
        cJSON *array = cJSON_CreateArray();
        for (const toml::node &node : items) {
            cJSON *value = convert(node, depth + 1);
            if (!value) {
                cJSON_Delete(array);
                return nullptr;
            }
            cJSON_AddItemToArray(array, value);
            mark(value, node, nullptr);
        }
        return array;
    }

    cJSON *convert_scalar(const toml::node &node) const
    {
        if (node.is_string()) {
            const std::string &raw = node.as_string()->get();
            g_autofree char *text = g_utf8_make_valid(raw.c_str(), raw.size());
            return cJSON_CreateString(text);
        }
        if (node.is_boolean())
            return cJSON_CreateBool(node.as_boolean()->get());
        std::string text;
        if (node.is_integer()) {
            text = std::to_string(node.as_integer()->get());
        } else if (node.is_floating_point() && std::isfinite(node.as_floating_point()->get())) {
            char digits[G_ASCII_DTOSTR_BUF_SIZE];
            text = g_ascii_formatd(digits, sizeof digits, "%.15g", node.as_floating_point()->get());
            text += strpbrk(digits, ".e") ? "" : ".0";
        } else {
            gsize start = offset_of(node.source().begin);
            std::string written(reading->text + start, offset_of(node.source().end) - start);
            return cJSON_CreateRaw(('"' + written + '"').c_str());
        }
        return json_parse(text.c_str(), text.size());
    }
};

/* The line of a dotted key that is too deep, or 0. toml++ would recurse once for each name. */
guint find_deep_key(const char *text)
{
    static GRegex *const deep = g_regex_new(
        R"((?m)(?:^|[{,])[ \t\[]*+(?:(?:"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'|[^\s.,="'{\[]++)[ \t]*+\.[ \t]*+){100})",
        G_REGEX_RAW, GRegexMatchFlags{}, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    int start = 0;
    if (!g_regex_match(deep, text, GRegexMatchFlags{}, &match))
        return 0;
    g_match_info_fetch_pos(match, 0, &start, nullptr);
    return 1 + std::count(text, text + start, '\n');
}

} // namespace

cJSON *config_read_toml(ConfigReading *reading)
{
    if (guint line = find_deep_key(reading->text))
        return config_reading_fail(reading, line, "nested more than %d deep", CONFIG_MAX_DEPTH);
    toml::parse_result result = toml::parse(std::string_view(reading->text, reading->len));
    if (result)
        return Converter(reading).convert(result.table(), 0);
    std::string cause(result.error().description());
    cause[0] = g_ascii_tolower(cause[0]);
    return config_reading_fail(reading, result.error().source().begin.line, "%s", cause.c_str());
}
