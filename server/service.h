/* What every request shares. Fixed once the server has started; each part does its own locking. */
#ifndef DJ_SERVER_SERVICE_H
#define DJ_SERVER_SERVICE_H

#include "server/http/address.h"
#include "server/http/budget.h"
#include "server/http/door.h"
#include "server/http/lane.h"
#include "server/http/rate.h"
#include "server/metrics.h"
#include "server/server.h"
#include "server/tally.h"

struct dj_server {
    dj_arena arena;
    dj_server_options options;
    DJ_ARRAY(dj_address_range) trusted_proxies;
    dj_listener *listener;
    dj_door *door;
    struct MHD_Daemon *daemon;
    dj_lane *write_lane, *slow_lane;
    /* Two, so that strangers' uploads cannot keep a maintainer's waiting. */
    dj_budget *public_uploads, *maintainer_uploads;
    dj_rate *request_rate, *feedback_rate;
    dj_metrics *metrics;
    dj_tally *tally;
    dj_bot *bot;
    _Atomic size_t in_flight;
    _Atomic size_t unsent_bytes; /* of large replies */
    _Atomic bool stopping;
};

#endif
