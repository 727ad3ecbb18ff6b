#include "server/routes.h"

#include "server/api/handlers.h"

#define API "/api/v1"
#define REPO API "/repos/{owner}/{name}"
#define ISSUE REPO "/issues/{number}"

#define OPEN DJ_ACCESS_OPEN
#define ANYONE DJ_ACCESS_ANYONE
#define MAINTAINER DJ_ACCESS_MAINTAINER

#define SMALL DJ_SMALL_BODY
#define HUGE DJ_MAX_LOG

/* The first path that fits a request is its own, so the busiest is first and the widest last. */
const dj_route dj_routes[] = {
    {"POST", API "/match", dj_api_match, ANYONE, DJ_WORK_MATCH, HUGE},
    {"POST", API "/redact", dj_api_redact, ANYONE, DJ_WORK_QUICK, HUGE},
    {"POST", API "/issues", dj_api_put_issues, MAINTAINER, DJ_WORK_COMMIT, HUGE},
    {"GET", ISSUE, dj_api_get_issue, ANYONE, DJ_WORK_SCAN, SMALL},
    {"GET", "/healthz", dj_api_health, OPEN, DJ_WORK_READ, SMALL},
    {"GET", API "/openapi.json", dj_api_description, OPEN, DJ_WORK_QUICK, SMALL},
    {"GET", "/download/dejalog-probe", dj_api_download_probe, OPEN, DJ_WORK_QUICK, SMALL},
    {"GET", "/", dj_api_page, OPEN, DJ_WORK_QUICK, SMALL},
    {"GET", DJ_PAGE_FILES, dj_api_page, OPEN, DJ_WORK_QUICK, SMALL},
};

const size_t dj_route_count = DJ_COUNT(dj_routes);
