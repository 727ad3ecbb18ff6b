/* Known errors: the built-in ones, and the teams'. */
#include "server/api/handlers.h"

#include "kb/match/known.h"
#include "kb/store/feedback.h"
#include "server/markdown.h"

dejalog_status dj_api_list_known(dj_request *request)
{
    cJSON *page = dj_json_new_object(request->arena);
    const cJSON *list = dj_known_list(request->arena, request->db, &request->viewer);
    dj_json_add(page, "known", cJSON_Duplicate(list, true));
    return dj_reply_json(request, DJ_HTTP_OK, page);
}

static void add_html(cJSON *entry)
{
    dj_markdown_budget budget = {0};
    cJSON *cause = NULL;
    dj_markdown_add_html(&budget, entry, "summary");
    cJSON_ArrayForEach (cause, dj_json_get(entry, "causes"))
        dj_markdown_add_to_fixes(&budget, cause);
}

dejalog_status dj_api_get_known(dj_request *request)
{
    cJSON *entry = NULL;
    bool html = false;
    DJ_TRY(dj_request_query_switch(&html, request, "html"));
    DJ_TRY(dj_known_describe(&entry, request->arena, request->db,
                             dj_request_parameter(request, "id"), &request->viewer));
    const dj_feedback_target target = {.known = dj_json_get_text(entry, "id")};
    dj_feedback_set_json(entry, dj_feedback_get(request->db, target));
    if (html)
        add_html(entry);
    return dj_reply_json(request, DJ_HTTP_OK, entry);
}
