/* The server on itself. */
#include "server/api/handlers.h"

dejalog_status dj_api_health(dj_request *request)
{
    cJSON *health = dj_json_new_object(request->arena);
    dj_json_add_string(health, "status", "ok");
    return dj_reply_json(request, DJ_HTTP_OK, health);
}
