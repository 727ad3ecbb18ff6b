/* Threads: stored, read, listed and erased. */
#include "server/api/handlers.h"

#include "kb/store/batch.h"

dejalog_status dj_api_put_issues(dj_request *request)
{
    cJSON *batch = NULL;
    cJSON *counts = NULL;
    DJ_TRY(dj_request_object(&batch, request));
    DJ_TRY(dj_batch_put(&counts, request->arena, request->server->options.store, batch));
    return dj_reply_json(request, DJ_HTTP_OK, counts);
}

dejalog_status dj_api_get_issue(dj_request *request)
{
    cJSON *thread = NULL;
    int64_t number = 0;
    dj_slice repo =
        dj_arena_format(request->arena, "%.*s/%.*s", DJ_FMT(dj_request_parameter(request, "owner")),
                        DJ_FMT(dj_request_parameter(request, "name")));
    dj_slice_to_number(&number, dj_request_parameter(request, "number"));
    DJ_TRY(
        dj_describe_thread(&thread, request->arena, request->db, repo, number, &request->viewer));
    return dj_reply_json(request, DJ_HTTP_OK, thread);
}
