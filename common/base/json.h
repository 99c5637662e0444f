/* JSON at the edges: strict reading into typed values, and writing from fields. */
#pragma once

#include "common/base/value.h"

#define JSON_DEPTH_LIMIT 32

typedef struct json_object Json;

/* An object or an array. Errors never quote the text, which may hold patient details. */
Json *json_parse(const char *text, size_t size, GError **error);
Json *json_parse_object(GBytes *bytes, GError **error);
/* Reads the value at *cursor and moves past it, for text that holds several. */
Json *json_parse_next(const char **cursor, const char *end, GError **error);
void json_free(Json *json);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Json, json_free)

bool json_is_array(const Json *json);
size_t json_length(const Json *array);
/* These borrow from their parent, and give NULL for what is not there. */
Json *json_item(const Json *array, size_t index);
Json *json_member(const Json *object, const char *name);
const char *json_string(Json *json);
GPtrArray *json_member_names(Json *object);

/* Members. Missing, null and "" leave the result untouched; errors name the member. */
/* Trims the text. A whole number counts as its digits. */
MUST_USE bool json_read_text(const Json *object, const char *name, char **text, GError **error);
/* From a number or a decimal string, 0 to `most`. */
MUST_USE bool json_read_count(const Json *object, const char *name, int64_t most, int64_t *count,
                              GError **error);
MUST_USE bool json_read_time(const Json *object, const char *name, WrittenTime *time,
                             GError **error);
/* 2027-03-10, as the wall time of its midnight. */
MUST_USE bool json_read_day(const Json *object, const char *name, Instant *day, GError **error);
MUST_USE bool json_read_bool(const Json *object, const char *name, bool *truth, GError **error);
/* An array of up to `most` strings, which are added to the list. */
MUST_USE bool json_read_texts(const Json *object, const char *name, size_t most, GPtrArray *list,
                              GError **error);
bool json_has(const Json *object, const char *name);

Json *json_from_fields(const Field *fields);
void json_put(Json *object, const char *name, Value value);
/* Leaves a null out. */
void json_put_present(Json *object, const char *name, Value value);
/* Takes ownership of the child. */
void json_put_child(Json *object, const char *name, Json *child);
/* Adds the child to the end of the array, which then owns it. */
void json_append(Json *array, Json *child);
/* Removes the member, which the caller then owns. NULL if there is none. */
Json *json_take_member(Json *object, const char *name);
/* These give the new object, which its parent owns. The second makes the array if need be. */
Json *json_add_object(Json *object, const char *name);
Json *json_add_item(Json *object, const char *array_name, const Field *fields);
/* Adds an array to the object. Each row that the sink takes becomes an object in it. */
RowSink json_put_rows(Json *object, const char *name);
char *json_format(Json *json);
char *json_format_fields(const Field *fields);
