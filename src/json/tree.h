/* A JSON tree. It is cJSON's, which no other folder names. Every function takes NULL for a node
 * that is absent, and those that make a node return NULL if memory ran out. */
#pragma once

#include <cjson/cJSON.h>
#include <stddef.h>

/* Of its members, others use `child`, `next` and `string`, which is a member's name. */
typedef cJSON fc_json;

#define fc_json_is_null cJSON_IsNull
#define fc_json_is_bool cJSON_IsBool
#define fc_json_is_true cJSON_IsTrue
#define fc_json_is_false cJSON_IsFalse
#define fc_json_is_number cJSON_IsNumber
#define fc_json_is_string cJSON_IsString
#define fc_json_is_array cJSON_IsArray
#define fc_json_is_object cJSON_IsObject
#define fc_json_equal cJSON_Compare

#define fc_json_number cJSON_GetNumberValue /* NaN if it is none */
#define fc_json_string cJSON_GetStringValue /* NULL if it is none */
#define fc_json_member cJSON_GetObjectItemCaseSensitive
#define fc_json_item cJSON_GetArrayItem
#define fc_json_count cJSON_GetArraySize
#define fc_json_offset(node) ((node)->valueint) /* in the text of an fc_json_document */
#define FC_JSON_EACH(item, parent) cJSON_ArrayForEach(item, parent)

#define fc_json_new_null cJSON_CreateNull
#define fc_json_new_bool cJSON_CreateBool
#define fc_json_new_number cJSON_CreateNumber
#define fc_json_new_string cJSON_CreateString
#define fc_json_new_array cJSON_CreateArray
#define fc_json_new_object cJSON_CreateObject
#define fc_json_copy(node) cJSON_Duplicate(node, 1)
#define fc_json_remove cJSON_DeleteItemFromObjectCaseSensitive
#define fc_json_detach cJSON_DetachItemViaPointer
#define fc_json_free cJSON_Delete
