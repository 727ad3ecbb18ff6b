/* YAML as JSON trees, through libyaml: the front matter of entries, and facts shown to people. */
#ifndef DJ_ENV_YAML_H
#define DJ_ENV_YAML_H

#include "kb/base/json.h"

/*
 * The first document. Unquoted whole numbers, true and false take their types; all else is text.
 * DEJALOG_INVALID gives the line; aliases, repeated keys and deep nesting are refused.
 */
dejalog_status dj_yaml_parse(cJSON **out, dj_arena *arena, dj_slice text);

/* Text that dj_yaml_parse() reads back as the same tree. Numbers are printed as whole ones. */
dj_slice dj_yaml_print(dj_arena *arena, const cJSON *tree);

#endif
