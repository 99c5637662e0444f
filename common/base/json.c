#include "common/base/json.h"

#include "common/base/text.h"

#include <inttypes.h>
#include <json-c/json.h>
#include <string.h>

static bool json_is_object(const Json *json)
{
    return json_object_is_type(json, json_type_object);
}

static bool is_ascii(char byte)
{
    return (unsigned char)byte < 0x80;
}

/*
 * In strict mode json-c 0.18 takes each byte beyond ASCII for a control character. So the text is
 * fed to it in runs, and it is strict for the ASCII ones, which hold all of JSON's syntax.
 */
static Json *feed_run(json_tokener *tokener, const char **cursor, const char *end)
{
    const char *run_end = *cursor;
    bool is_strict = is_ascii(**cursor);
    while (run_end < end && is_ascii(*run_end) == is_strict)
        run_end++;
    json_tokener_set_flags(tokener, JSON_TOKENER_ALLOW_TRAILING_CHARS |
                                        (is_strict ? JSON_TOKENER_STRICT : 0));
    Json *json = json_tokener_parse_ex(tokener, *cursor, (int)(run_end - *cursor));
    *cursor += json_tokener_get_parse_end(tokener);
    return json;
}

Json *json_parse_next(const char **cursor, const char *end, GError **error)
{
    json_tokener *tokener = json_tokener_new_ex(JSON_DEPTH_LIMIT);
    g_autoptr(Json) json = NULL;
    enum json_tokener_error outcome = json_tokener_continue;
    while (outcome == json_tokener_continue && *cursor < end) {
        json = feed_run(tokener, cursor, end);
        outcome = json_tokener_get_error(tokener);
    }
    json_tokener_free(tokener);
    if (outcome == json_tokener_continue)
        error_set(error, ERROR_INVALID, "not valid JSON: it ends too early");
    else if (outcome != json_tokener_success)
        error_set(error, ERROR_INVALID, "not valid JSON: %s", json_tokener_error_desc(outcome));
    else if (!json_is_object(json) && !json_is_array(json))
        error_set(error, ERROR_INVALID, "not a JSON object");
    else
        return g_steal_pointer(&json);
    return NULL;
}

Json *json_parse(const char *text, size_t size, GError **error)
{
    if (size == 0) {
        error_set(error, ERROR_INVALID, "not valid JSON: it is empty");
        return NULL;
    }
    /* json-c's own check passes overlong forms and surrogates, and stops at a NUL. */
    if (!g_utf8_validate_len(text, size, NULL)) {
        error_set(error, ERROR_INVALID, "not valid UTF-8");
        return NULL;
    }
    const char *cursor = text + text_bom_size(text, size);
    g_autoptr(Json) json = json_parse_next(&cursor, text + size, error);
    if (json == NULL || cursor == text + size)
        return g_steal_pointer(&json);
    error_set(error, ERROR_INVALID, "not valid JSON: there is more text after its end");
    return NULL;
}

Json *json_parse_object(GBytes *bytes, GError **error)
{
    g_autoptr(Json) json =
        json_parse(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
    if (json == NULL || json_is_object(json))
        return g_steal_pointer(&json);
    error_set(error, ERROR_INVALID, "not a JSON object");
    return NULL;
}

void json_free(Json *json)
{
    json_object_put(json);
}

bool json_is_array(const Json *json)
{
    return json_object_is_type(json, json_type_array);
}

size_t json_length(const Json *array)
{
    return json_is_array(array) ? json_object_array_length(array) : 0;
}

Json *json_item(const Json *array, size_t index)
{
    return index < json_length(array) ? json_object_array_get_idx(array, index) : NULL;
}

Json *json_member(const Json *object, const char *name)
{
    return json_object_object_get(object, name);
}

const char *json_string(Json *json)
{
    return json_object_is_type(json, json_type_string) ? json_object_get_string(json) : NULL;
}

GPtrArray *json_member_names(Json *object)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    if (!json_is_object(object))
        return names;
    struct json_object_iterator end = json_object_iter_end(object);
    for (struct json_object_iterator at = json_object_iter_begin(object);
         !json_object_iter_equal(&at, &end); json_object_iter_next(&at))
        g_ptr_array_add(names, g_strdup(json_object_iter_peek_name(&at)));
    return names;
}

bool json_has(const Json *object, const char *name)
{
    Json *member = json_member(object, name);
    return member != NULL &&
           (json_string(member) == NULL || json_object_get_string_len(member) > 0);
}

bool json_read_text(const Json *object, const char *name, char **text, GError **error)
{
    Json *member = json_member(object, name);
    if (member == NULL)
        return true;
    const char *string = json_string(member);
    if (string == NULL && !json_object_is_type(member, json_type_int))
        return fail(error, ERROR_INVALID, "%s: must be a string", name);
    if (string != NULL && strlen(string) != (size_t)json_object_get_string_len(member))
        return fail(error, ERROR_INVALID, "%s: holds a NUL character", name);
    *text = text_trimmed(json_object_get_string(member));
    return true;
}

bool json_read_count(const Json *object, const char *name, int64_t most, int64_t *count,
                     GError **error)
{
    g_autofree char *digits = NULL;
    if (!json_read_text(object, name, &digits, NULL) ||
        (digits != NULL && !g_ascii_string_to_signed(digits, 10, 0, most, count, NULL)))
        return fail(error, ERROR_INVALID, "%s: must be a whole number from 0 to %" PRId64, name,
                    most);
    return true;
}

bool json_read_time(const Json *object, const char *name, WrittenTime *time, GError **error)
{
    g_autofree char *text = NULL;
    if (!json_read_text(object, name, &text, error))
        return false;
    if (text != NULL && !written_time_parse(text, time, error))
        return fail_within(error, "%s: ", name);
    return true;
}

bool json_read_day(const Json *object, const char *name, Instant *day, GError **error)
{
    g_autofree char *text = NULL;
    if (!json_read_text(object, name, &text, error))
        return false;
    if (text == NULL)
        return true;
    g_autofree char *midnight = g_strconcat(text, "T00:00", NULL);
    WrittenTime time = {0};
    if (!written_time_parse(midnight, &time, NULL))
        return fail(error, ERROR_INVALID, "%s: must be a date like 2027-03-10", name);
    *day = time.at;
    return true;
}

bool json_read_texts(const Json *object, const char *name, size_t most, GPtrArray *list,
                     GError **error)
{
    const Json *array = json_member(object, name);
    bool valid = !json_has(object, name) || (json_is_array(array) && json_length(array) <= most);
    for (size_t i = 0; i < json_length(array) && valid; i++) {
        const char *item = json_string(json_item(array, i));
        valid = item != NULL;
        if (valid)
            g_ptr_array_add(list, g_strdup(item));
    }
    return valid ||
           fail(error, ERROR_INVALID, "%s: must be a list of up to %zu strings", name, most);
}

bool json_read_bool(const Json *object, const char *name, bool *truth, GError **error)
{
    if (!json_has(object, name))
        return true;
    Json *member = json_member(object, name);
    if (!json_object_is_type(member, json_type_boolean))
        return fail(error, ERROR_INVALID, "%s: must be true or false, without quotes", name);
    *truth = json_object_get_boolean(member);
    return true;
}

/* Whatever is written must read back, and json_parse() refuses broken UTF-8. */
static Json *from_text(const char *text)
{
    if (g_utf8_validate(text, -1, NULL))
        return json_object_new_string(text);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_object_new_string(valid);
}

static Json *from_texts(const GPtrArray *texts)
{
    Json *array = json_object_new_array();
    for (guint i = 0; i < texts->len; i++)
        json_object_array_add(array, from_text(texts->pdata[i]));
    return array;
}

static Json *from_value(Value value)
{
    switch (value.kind) {
    case VALUE_TEXT:
        return from_text(value.text);
    case VALUE_INT:
        return json_object_new_int64(value.number);
    case VALUE_FRACTION: {
        g_autofree char *digits = value_display(value);
        return json_object_new_double_s(value.fraction, digits);
    }
    case VALUE_BOOL:
        return json_object_new_boolean(value.number != 0);
    case VALUE_TIME:
        return json_object_new_string(instant_format(value.number).text);
    case VALUE_TEXTS:
        return from_texts(value.texts);
    default:
        return NULL;
    }
}

Json *json_from_fields(const Field *fields)
{
    Json *object = json_object_new_object();
    for (const Field *field = fields; field != NULL && field->name != NULL; field++)
        json_put(object, field->name, field->value);
    return object;
}

void json_put(Json *object, const char *name, Value value)
{
    json_put_child(object, name, from_value(value));
}

void json_put_present(Json *object, const char *name, Value value)
{
    if (value.kind != VALUE_NULL)
        json_put(object, name, value);
}

void json_put_child(Json *object, const char *name, Json *child)
{
    json_object_object_add(object, name, child);
}

void json_append(Json *array, Json *child)
{
    json_object_array_add(array, child);
}

Json *json_take_member(Json *object, const char *name)
{
    Json *member = json_object_get(json_member(object, name));
    json_object_object_del(object, name);
    return member;
}

Json *json_add_object(Json *object, const char *name)
{
    Json *child = json_object_new_object();
    json_put_child(object, name, child);
    return child;
}

Json *json_add_item(Json *object, const char *array_name, const Field *fields)
{
    if (json_member(object, array_name) == NULL)
        json_put_child(object, array_name, json_object_new_array());
    Json *item = json_from_fields(fields);
    json_object_array_add(json_member(object, array_name), item);
    return item;
}

static void take_row(void *array, const Field *fields)
{
    json_object_array_add(array, json_from_fields(fields));
}

RowSink json_put_rows(Json *object, const char *name)
{
    Json *array = json_object_new_array();
    json_put_child(object, name, array);
    return (RowSink){take_row, array};
}

char *json_format(Json *json)
{
    return g_strdup(json_object_to_json_string_ext(json, JSON_C_TO_STRING_NOSLASHESCAPE));
}

char *json_format_fields(const Field *fields)
{
    g_autoptr(Json) object = json_from_fields(fields);
    return json_format(object);
}
