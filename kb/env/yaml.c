#include "kb/env/yaml.h"

#include "kb/base/text.h"

#include <yaml.h>

enum {
    MAX_DEPTH = 8,
    MAX_MEMBERS = 500
};

typedef struct {
    dj_arena *arena;
    cJSON *root;
    cJSON *open[MAX_DEPTH];
    size_t depth;
    const char *key; /* read, and waiting for its value */
} building;

static bool is_typed(dj_slice text)
{
    int64_t number = 0;
    return dj_slice_to_number(&number, text) || dj_slice_equal(text, DJ_S("true")) ||
           dj_slice_equal(text, DJ_S("false"));
}

static dj_slice text_of(dj_arena *arena, const yaml_event_t *event)
{
    dj_slice text = {(const char *)event->data.scalar.value, event->data.scalar.length};
    return dj_arena_copy(arena, dj_text_repair(arena, text));
}

static cJSON *node_of(dj_arena *arena, const yaml_event_t *event)
{
    if (event->type != YAML_SCALAR_EVENT)
        return event->type == YAML_MAPPING_START_EVENT ? cJSON_CreateObject() : cJSON_CreateArray();
    dj_slice text = text_of(arena, event);
    int64_t number = 0;
    if (event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE || !is_typed(text))
        return cJSON_CreateString(text.ptr);
    return dj_slice_to_number(&number, text) ? cJSON_CreateNumber((double)number)
                                             : cJSON_CreateBool(text.ptr[0] == 't');
}

/* Returns a complaint, or NULL. */
static const char *add_node(building *b, const yaml_event_t *event)
{
    cJSON *parent = b->depth ? b->open[b->depth - 1] : NULL;
    bool is_scalar = event->type == YAML_SCALAR_EVENT;
    if (cJSON_IsObject(parent) && !b->key) {
        if (!is_scalar || cJSON_GetArraySize(parent) >= MAX_MEMBERS)
            return is_scalar ? "too many keys" : "a key must be plain text";
        b->key = text_of(b->arena, event).ptr;
        return dj_json_get(parent, b->key) ? "this key is given twice" : NULL;
    }
    if (!is_scalar && b->depth == MAX_DEPTH)
        return "nested too deeply";
    cJSON *node = node_of(b->arena, event);
    if (parent)
        dj_json_add(parent, b->key, node);
    else
        b->root = dj_json_own(b->arena, node);
    b->key = NULL;
    if (!is_scalar)
        b->open[b->depth++] = node;
    return NULL;
}

static const char *take_event(building *b, const yaml_event_t *event)
{
    switch (event->type) {
    case YAML_SCALAR_EVENT:
    case YAML_MAPPING_START_EVENT:
    case YAML_SEQUENCE_START_EVENT:
        return add_node(b, event);
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
        b->depth--;
        return NULL;
    case YAML_ALIAS_EVENT:
        return "text that starts with * must be quoted";
    default:
        return NULL;
    }
}

dejalog_status dj_yaml_parse(cJSON **out, dj_arena *arena, dj_slice text)
{
    building b = {.arena = arena};
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        abort();
    yaml_parser_set_input_string(&parser, (const unsigned char *)(text.len ? text.ptr : ""),
                                 text.len);
    const char *complaint = NULL;
    size_t line = 0;
    for (bool done = false; !done && !complaint;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event)) {
            complaint = parser.problem ? parser.problem : "not YAML";
            line = parser.problem_mark.line;
            break;
        }
        complaint = take_event(&b, &event);
        line = event.start_mark.line;
        done = event.type == YAML_DOCUMENT_END_EVENT || event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    *out = b.root;
    return complaint ? dj_fail(DEJALOG_INVALID, "line %zu: %s", line + 1, complaint) : DEJALOG_OK;
}

static int add_scalar(yaml_document_t *document, dj_slice text, bool quoted)
{
    return yaml_document_add_scalar(
        document, NULL, (yaml_char_t *)(text.len ? text.ptr : ""), (int)text.len,
        quoted ? YAML_SINGLE_QUOTED_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE);
}

static int add_tree(yaml_document_t *document, dj_arena *arena, const cJSON *tree)
{
    if (cJSON_IsString(tree))
        return add_scalar(document, dj_json_text(tree),
                          !tree->valuestring[0] || is_typed(dj_json_text(tree)));
    if (!cJSON_IsObject(tree) && !cJSON_IsArray(tree))
        return add_scalar(document, dj_json_print(arena, tree), false);
    int node = cJSON_IsObject(tree)
                   ? yaml_document_add_mapping(document, NULL, YAML_ANY_MAPPING_STYLE)
                   : yaml_document_add_sequence(document, NULL, YAML_ANY_SEQUENCE_STYLE);
    for (const cJSON *child = tree->child; child; child = child->next) {
        int value = add_tree(document, arena, child);
        if (cJSON_IsArray(tree))
            yaml_document_append_sequence_item(document, node, value);
        else
            yaml_document_append_mapping_pair(
                document, node, add_scalar(document, dj_slice_of(child->string), false), value);
    }
    return node;
}

static int write_to_buf(void *buf, unsigned char *bytes, size_t size)
{
    dj_buf_add(buf, (dj_slice){(const char *)bytes, size});
    return 1;
}

dj_slice dj_yaml_print(dj_arena *arena, const cJSON *tree)
{
    dj_buf out = dj_buf_new(16 * DJ_MIB);
    yaml_document_t document;
    yaml_emitter_t emitter;
    if (!yaml_document_initialize(&document, NULL, NULL, NULL, 1, 1) ||
        !yaml_emitter_initialize(&emitter))
        abort();
    add_tree(&document, arena, tree);
    yaml_emitter_set_output(&emitter, write_to_buf, &out);
    yaml_emitter_set_unicode(&emitter, 1);
    yaml_emitter_set_width(&emitter, -1);
    yaml_emitter_dump(&emitter, &document);
    yaml_emitter_flush(&emitter);
    yaml_emitter_delete(&emitter);
    return dj_buf_finish(&out, arena);
}
