/* The library under failing allocations: each in turn must give a failure, never a wrong result,
 * and leave the handles usable. Once a session is warm, it must need none. */
#include <stdio.h>
#include <string.h>

#include "common/request.h"
#include "faults.h"

typedef struct {
    featcol_model *model;
    featcol_session *session;
    featcol_error error;
    bool is_wrong;
} server;

/* Goes on from wherever an earlier call failed. */
static bool serve(server *self) {
    const featcol_result *result = NULL;
    struct ArrowSchema schema;
    struct ArrowArray batch;
    request_as_arrow(&schema, &batch);
    if ((self->model == NULL && open_request_model(&self->model, &self->error)) ||
        (self->session == NULL &&
         featcol_session_open(self->model, NULL, 0, &self->session, &self->error)) ||
        featcol_session_bind(self->session, REQUEST_NAMES, REQUEST_NAME_COUNT, &self->error) ||
        featcol_transform(self->session, REQUEST, &result, &self->error))
        return false;
    self->is_wrong |= !answers_request(result);
    if (featcol_transform_arrow(self->session, &schema, &batch, &result, &self->error))
        return false;
    self->is_wrong |= !answers_request(result);
    return true;
}

static bool close_server(server *self) {
    featcol_session_close(self->session);
    featcol_model_close(self->model);
    return !self->is_wrong;
}

static bool survives_each_failure(void) {
    for (long number = 1;; number++) {
        server self = {0};
        fail_allocation(number);
        bool served = serve(&self);
        bool was_reached = fail_allocation(0) <= 0;

        bool is_sound =
            served || (was_reached && self.error.status == FEATCOL_SYSTEM && serve(&self));
        if (!close_server(&self) || !is_sound)
            return printf("allocation %ld: %s\n", number, self.error.message) < 0;
        if (!was_reached)
            return number > 50;
    }
}

static bool allocates_nothing_once_warm(void) {
    server self = {0};
    bool ok = true;
    for (int call = 0; call < 100; call++) {
        if (call == 5)
            fail_allocation(1);
        ok &= serve(&self);
    }
    return close_server(&self) && ok && fail_allocation(0) == 1;
}

int main(int argc, char **argv) {
    return argc != 2 || !(strcmp(argv[1], "sweep") == 0 ? survives_each_failure()
                                                        : allocates_nothing_once_warm());
}
