#include "run/fit/coverage.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/settings.h"
#include "source/typed/feed.h"

enum { SAMPLED_BYTES = 16384, MOST_LISTED = 10 };

typedef struct {
    uint64_t id;
    const char *name; /* without its folder */
} input_file;

typedef struct fc_reading {
    uint64_t shard_count;
    input_file *files;
    size_t file_count;
    uint64_t shards_present;
    const char *state; /* the first to bring it */
} reading;

#define BYTES_OF(value) ((fc_text){(const char *)&(value), sizeof(value)})

/* "day1.csv" or "day1.csv and 3 more files". Returns `out`. */
static char *show_files(const reading *self, char out[256]) {
    const char *first = FC_NAME(self->file_count > 0 ? self->files[0].name : "");
    (void)snprintf(out, 256, self->file_count > 1 ? "%s and %zu more file(s)" : "%s", first,
                   self->file_count - 1);
    return out;
}

#define FILES(self) show_files(self, (char[256]){0})

static fc_status claim_files(fc_coverage *coverage, size_t number, fc_error *error) {
    const reading *added = &coverage->readings[number];
    for (const input_file *file = added->files; file < added->files + added->file_count; file++) {
        size_t count = coverage->file_ids.count;
        size_t *owners =
            fc_arena_grow(&coverage->arena, coverage->file_readings, count, sizeof *owners);
        int64_t place = fc_words_add(&coverage->file_ids, BYTES_OF(file->id));
        if (owners == NULL || place < 0)
            return fc_fail_memory(error);
        coverage->file_readings = owners;
        owners[count] = number;
        if (owners[place] != number)
            return fc_fail(error, FC_BAD_DATA,
                           "%s and %s both cover the input %s, but in other lists of files or "
                           "numbers of shards, so rows would count twice; give every shard the "
                           "same files and the same N",
                           FC_PATH(coverage->readings[owners[place]].state), FC_PATH(added->state),
                           FC_NAME(file->name));
    }
    return FC_OK;
}

/* The reading may be in scratch memory: it is copied if it is new. */
static fc_status add_reading(fc_coverage *coverage, reading added, size_t *number,
                             fc_error *error) {
    fc_arena *arena = &coverage->arena;
    uint64_t id = added.shard_count;
    for (size_t i = 0; i < added.file_count; i++)
        id = fc_fingerprint_cat(id, added.files[i].id);
    size_t count = coverage->reading_ids.count;
    int64_t place = fc_words_add(&coverage->reading_ids, BYTES_OF(id));
    *number = (size_t)place;
    if (place >= 0 && *number < count)
        return FC_OK;
    reading *readings = fc_arena_grow(arena, coverage->readings, count, sizeof *readings);
    input_file *files = fc_arena_alloc(arena, added.file_count, sizeof *files);
    for (size_t i = 0; files != NULL && i < added.file_count; i++)
        files[i] =
            (input_file){added.files[i].id, fc_arena_copy(arena, fc_text_of(added.files[i].name))};
    if (place < 0 || readings == NULL || arena->out_of_memory)
        return fc_fail_memory(error);
    added.files = files;
    readings[count] = added;
    coverage->readings = readings;
    return claim_files(coverage, count, error);
}

static fc_status add_shard(fc_coverage *coverage, size_t number, uint64_t index, const char *state,
                           fc_error *error) {
    reading *owner = &coverage->readings[number];
    const uint64_t key[] = {number, index};
    size_t count = coverage->shards.count;
    const char **states =
        fc_arena_grow(&coverage->arena, coverage->shard_states, count, sizeof *states);
    int64_t place = fc_words_add(&coverage->shards, BYTES_OF(key));
    if (states == NULL || place < 0)
        return fc_fail_memory(error);
    if ((size_t)place < count)
        return fc_fail_in(error, FC_BAD_DATA, state, 0,
                          "shard %" PRIu64 "/%" PRIu64 " of %s is given twice, here and in %s; "
                          "merge each state once",
                          index, owner->shard_count, FILES(owner), FC_PATH(states[place]));
    states[count] = state;
    coverage->shard_states = states;
    owner->shards_present++;
    return FC_OK;
}

/* Not by its folder or its times, which differ between machines and between copies. */
static fc_status identify(const char *path, off_t size, input_file *file, fc_error *error) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fc_fail_errno(error, errno, "read", path);
    file->id = fc_xxh3(file->name, strlen(file->name), (uint64_t)size);
    const off_t offsets[] = {0, FC_MAX(size - SAMPLED_BYTES, 0)};
    int code = 0;
    for (size_t i = 0; i < FC_COUNT(offsets) && code == 0; i++) {
        char bytes[SAMPLED_BYTES];
        ssize_t got = pread(descriptor, bytes, sizeof bytes, offsets[i]);
        code = got < 0 ? errno : 0;
        file->id = fc_xxh3(bytes, (size_t)FC_MAX(got, 0), file->id);
    }
    close(descriptor);
    return code == 0 ? FC_OK : fc_fail_errno(error, code, "read", path);
}

static uint64_t identify_feed(const fc_inputs *inputs, uint64_t pipe_id) {
    const fc_feed *feed = inputs->feed;
    if (inputs->shard_count > 1) /* all that its shards have in common */
        return FC_MAX(feed->rows, feed->rows_of_a_pass);
    return feed->part != 0 ? feed->part : pipe_id;
}

fc_status fc_coverage_add_inputs(fc_coverage *coverage, const fc_inputs *inputs, uint64_t pipe_id,
                                 fc_error *error) {
    reading added = {FC_MAX(inputs->shard_count, 1), .state = ""};
    added.files = fc_arena_alloc(&coverage->arena, inputs->path_count + 1, sizeof *added.files);
    if (added.files == NULL)
        return fc_fail_memory(error);
    for (size_t i = 0; i < inputs->path_count; i++) {
        const char *path = inputs->paths[i];
        const char *slash = strrchr(path, '/');
        struct stat status;
        if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
            added.files[added.file_count] = (input_file){pipe_id, "(a pipe)"};
            added.file_count += pipe_id != 0;
        } else if (status.st_size > 0) {
            added.files[added.file_count].name = slash != NULL ? slash + 1 : path;
            FC_TRY(identify(path, status.st_size, &added.files[added.file_count++], error));
        }
    }
    if (inputs->feed != NULL) {
        added.files[0] = (input_file){identify_feed(inputs, pipe_id), "(rows in memory)"};
        added.file_count = added.files[0].id != 0;
    }
    size_t number = 0;
    if (added.file_count == 0)
        return FC_OK;
    FC_TRY(add_reading(coverage, added, &number, error));
    return add_shard(coverage, number, inputs->shard_index, "", error);
}

void fc_coverage_save(const fc_coverage *coverage, fc_block_writer *writer) {
    fc_put_number(writer, coverage->reading_ids.count);
    for (size_t i = 0; i < coverage->reading_ids.count; i++) {
        const reading *saved = &coverage->readings[i];
        fc_put_number(writer, saved->shard_count);
        fc_put_number(writer, saved->file_count);
        for (size_t k = 0; k < saved->file_count; k++) {
            fc_put_number(writer, saved->files[k].id);
            fc_put_bytes(writer, fc_text_of(saved->files[k].name));
        }
    }
    fc_put_number(writer, coverage->shards.count);
    for (size_t i = 0; i < coverage->shards.count; i++) {
        const char *key = fc_words_at(&coverage->shards, i).data;
        fc_put_number(writer, fc_load64(key));
        fc_put_number(writer, fc_load64(key + sizeof(uint64_t)));
    }
}

static reading take_reading(fc_block_reader *reader, fc_arena *scratch) {
    reading taken = {fc_take_number(reader), .state = reader->name};
    for (uint64_t left = fc_take_number(reader); left > 0 && fc_reading_ok(reader); left--) {
        input_file file = {.id = fc_take_number(reader)};
        file.name = fc_arena_copy(scratch, fc_take_bytes(reader));
        FC_APPEND(scratch, taken.files, taken.file_count, file);
        fc_take_allocated(reader, !scratch->out_of_memory);
    }
    return taken;
}

void fc_coverage_merge(fc_coverage *coverage, fc_block_reader *reader) {
    fc_arena scratch = {0};
    size_t *numbers = NULL; /* here, of each of the state's readings */
    size_t count = 0;
    for (uint64_t left = fc_take_number(reader); left > 0 && fc_reading_ok(reader); left--) {
        reading taken = take_reading(reader, &scratch);
        numbers = fc_arena_grow(&scratch, numbers, count, sizeof *numbers);
        if (fc_take_allocated(reader, numbers != NULL) && numbers != NULL)
            (void)add_reading(coverage, taken, &numbers[count++], reader->error);
    }
    for (uint64_t left = fc_take_number(reader); left > 0 && fc_reading_ok(reader); left--) {
        uint64_t number = fc_take_number(reader);
        uint64_t index = fc_take_number(reader);
        if (fc_reading_ok(reader) && numbers != NULL && number < count &&
            index < coverage->readings[numbers[number]].shard_count)
            (void)add_shard(coverage, numbers[number], index, reader->name, reader->error);
        else
            fc_take_expect(reader, false);
    }
    fc_arena_free(&scratch);
}

static fc_status fail_absent(const fc_coverage *coverage, size_t number, fc_error *error) {
    const reading *lacking = &coverage->readings[number];
    uint64_t absent = lacking->shard_count - lacking->shards_present;
    fc_buffer list = {0};
    for (uint64_t key[] = {number, 0}, listed = 0; listed < FC_MIN(absent, MOST_LISTED); key[1]++)
        if (fc_words_find(&coverage->shards, BYTES_OF(key)) < 0)
            fc_buffer_format(&list, "%s%" PRIu64 "/%" PRIu64, listed++ > 0 ? ", " : "", key[1],
                             lacking->shard_count);
    if (absent > MOST_LISTED)
        fc_buffer_format(&list, " and %" PRIu64 " more", absent - MOST_LISTED);
    fc_error_set(error, FC_BAD_DATA,
                 "of %s, which %s covers in part, %s %s %s absent; merge every shard's state, or "
                 "add %s",
                 FILES(lacking), FC_PATH(lacking->state), absent > 1 ? "shards" : "shard",
                 fc_buffer_string(&list), absent > 1 ? "are" : "is", FC_SETTINGS.partial);
    fc_buffer_free(&list);
    return FC_BAD_DATA;
}

fc_status fc_coverage_check_whole(const fc_coverage *coverage, fc_error *error) {
    for (size_t i = 0; i < coverage->reading_ids.count; i++)
        if (coverage->readings[i].shards_present < coverage->readings[i].shard_count)
            return fail_absent(coverage, i, error);
    return FC_OK;
}

void fc_coverage_free(fc_coverage *coverage) {
    fc_words_free(&coverage->reading_ids);
    fc_words_free(&coverage->file_ids);
    fc_words_free(&coverage->shards);
    fc_arena_free(&coverage->arena);
    *coverage = (fc_coverage){0};
}
