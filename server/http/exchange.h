/* The life of one request, as libmicrohttpd's callbacks. Each one's first argument is the server.
 */
#ifndef DJ_SERVER_HTTP_EXCHANGE_H
#define DJ_SERVER_HTTP_EXCHANGE_H

#include <microhttpd.h>

/* When the request line has come. */
void *dj_exchange_announce(void *server, const char *target, struct MHD_Connection *connection);

/* Once for the headers, once for each piece of the body, and then until there is a reply. */
enum MHD_Result dj_exchange_step(void *server, struct MHD_Connection *connection, const char *path,
                                 const char *method, const char *version, const char *piece,
                                 size_t *piece_size, void **state);

/* When the reply has been sent, or the connection is lost. */
void dj_exchange_end(void *server, struct MHD_Connection *connection, void **state,
                     enum MHD_RequestTerminationCode why);

#endif
