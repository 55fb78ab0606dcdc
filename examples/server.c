/* The loop of a ranking server, with lines in place of sockets. Each line of standard input is a
 * request: a user's id, and then those of the candidate films. Each candidate gets a line back.
 *
 *     cc server.c $(pkg-config --cflags --libs featcol) -pthread -o server
 *     echo 7 10 20 30 | ./server fitted
 *
 * The spec reads "user_id" and "movie_id", and has an int64 output "ids". */
#include <featcol.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 4, MOST_IDS = 1024 };

static void answer(const int64_t *request, const featcol_result *result) {
    const featcol_tensor *ids = featcol_result_tensor(result, "ids");
    flockfile(stdout);
    for (size_t i = 0; i < result->row_count; i++) {
        const featcol_row *row = &result->rows[i];
        printf("user %" PRId64 ", film %" PRId64 ":", request[0], request[1 + i]);
        /* A real server would hand the good rows to its ranker here. */
        for (int64_t k = 0; row->status == FEATCOL_OK && k < ids->shape[1]; k++)
            printf(" %" PRId64,
                   ((const int64_t *)ids->data)[(int64_t)row->place * ids->shape[1] + k]);
        printf("%s%s\n", row->status == FEATCOL_OK ? "" : " ", row->reason);
    }
    funlockfile(stdout);
    fputs(result->warnings, stderr);
}

static size_t read_ids(const char *line, int64_t ids[MOST_IDS]) {
    size_t count = 0;
    for (char *end; count < MOST_IDS && (ids[count] = strtoll(line, &end, 10), end > line);
         line = end)
        count++;
    return count;
}

static featcol_status serve(featcol_session *session, featcol_error *error) {
    featcol_status status =
        featcol_session_bind(session, (const char *[]){"user_id", "movie_id"}, 2, error);
    char line[21 * MOST_IDS];
    while (status == FEATCOL_OK && fgets(line, sizeof line, stdin) != NULL) {
        int64_t request[MOST_IDS];
        size_t count = read_ids(line, request);
        if (count == 0)
            continue;
        /* The user's column has one value, which serves all the candidates. */
        const featcol_column columns[] = {
            {.type = FEATCOL_INT64, .length = 1, .values = request},
            {.type = FEATCOL_INT64, .length = count - 1, .values = request + 1}};
        const featcol_result *result = NULL;
        if ((status = featcol_transform(session, columns, &result, error)) == FEATCOL_OK)
            answer(request, result);
    }
    return status;
}

/* Each thread has a session of its own. Returns NULL if all went well. */
static void *work(void *model) {
    featcol_session *session = NULL;
    featcol_error error = {.message = "\"ids\" must be an int64 matrix"};
    bool ok =
        featcol_session_open(model, (const char *[]){"ids"}, 1, &session, &error) == FEATCOL_OK;
    const featcol_tensor *ids = ok ? featcol_session_result(session)->tensors : NULL;
    ok = ok && ids->type == FEATCOL_INT64 && ids->rank == 2 && serve(session, &error) == FEATCOL_OK;
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    featcol_session_close(session);
    return ok ? NULL : model;
}

int main(int argc, char **argv) {
    featcol_model *model = NULL;
    featcol_error error = {.status = FEATCOL_BAD_USAGE, .message = "usage: server SPEC_OR_FOLDER"};
    if (argc != 2 || featcol_model_open(argv[1], &model, &error) != FEATCOL_OK) {
        fprintf(stderr, "%s\n", error.message);
        return (int)error.status;
    }
    pthread_t threads[THREADS];
    size_t started = 0;
    while (started < THREADS && pthread_create(&threads[started], NULL, work, model) == 0)
        started++;
    bool ok = started > 0;
    for (void *failed; started > 0; ok &= failed == NULL)
        pthread_join(threads[--started], &failed);
    featcol_model_close(model);
    return ok && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
