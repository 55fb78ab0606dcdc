#include "source/csv/input.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "source/csv/unpack.h"

enum {
    PACKED_READ_BYTES = 128 << 10,
    PIPE_BYTES = 1 << 20,
    LONGEST_UTF8_BYTES = 4,
    TAIL_BYTES = 64
};

struct fc_input {
    const char *name;
    int descriptor;
    struct stat opened;
    bool can_wait; /* not a regular file */
    int patience_ms;
    bool is_quiet;
    uint64_t offset;       /* of the next byte in a regular file */
    char tail[TAIL_BYTES]; /* the bytes before that, as they were read */
    size_t tail_size;
    uint64_t position;
    bool is_bounded; /* by fc_input_select, at `end` */
    uint64_t end;
    uint64_t aside; /* the bytes after `offset` that others are reading */
    bool file_ended;
    fc_file *spool; /* if set, it gets a copy of what is read, or stands for the file */
    bool reads_spool;
    fc_text text; /* if set, what is left of the text that stands in for a file */

    bool sniffed;
    fc_unpacker *unpacker; /* NULL for plain bytes */
    fc_buffer packed;      /* read, but not yet unpacked or passed on */
    size_t packed_used;
    bool bytes_ended;

    const char *encoding;
    iconv_t converter;
    fc_buffer encoded; /* unpacked, but not yet converted */
};

static fc_status fail_shrunk(const fc_input *source, fc_error *error) {
    return fc_fail(error, FC_SYSTEM, "cannot read %s: it became shorter during the run",
                   FC_PATH(source->name));
}

static fc_status fail_rewritten(const fc_input *source, fc_error *error) {
    return fc_fail(error, FC_SYSTEM, "cannot read %s: it was rewritten during the run",
                   FC_PATH(source->name));
}

static int open_descriptor(const fc_input *source, const char *path) {
    if (source->reads_spool)
        return lseek(source->spool->descriptor, 0, SEEK_SET) == 0
                   ? fcntl(source->spool->descriptor, F_DUPFD_CLOEXEC, 3)
                   : -1;
    /* Non-blocking, so that a FIFO with no writer yet is waited for in poll, like any pipe. */
    return strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)
                                  : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

static fc_status open_file(fc_input *source, const char *path, fc_error *error) {
    source->descriptor = open_descriptor(source, path);
    if (source->descriptor < 0 || fstat(source->descriptor, &source->opened) != 0)
        return fc_fail_errno(error, errno, "read", source->name);
    source->can_wait = !S_ISREG(source->opened.st_mode);
    off_t offset = source->can_wait ? 0 : lseek(source->descriptor, 0, SEEK_CUR);
    source->offset = (uint64_t)FC_MAX(offset, 0);
    if (S_ISFIFO(source->opened.st_mode)) /* lets the writer work on while we do */
        (void)fcntl(source->descriptor, F_SETPIPE_SZ, PIPE_BYTES);
    return FC_OK;
}

fc_status fc_input_convert(fc_input *source, const char *encoding, fc_error *error) {
    if (encoding != NULL && (intptr_t)(source->converter = iconv_open("UTF-8", encoding)) == -1)
        return fc_fail_errno(error, errno, "convert the encoding of", source->name);
    source->encoding = encoding;
    return FC_OK;
}

static fc_status open_input(fc_input input, const char *path, fc_input **source, fc_error *error) {
    *source = calloc(1, sizeof **source);
    if (*source == NULL)
        return fc_fail_memory(error);
    **source = input;
    return input.text.data == NULL ? open_file(*source, path, error) : FC_OK;
}

fc_status fc_input_open(const char *path, fc_input **source, fc_error *error) {
    return open_input((fc_input){fc_input_name(path), -1}, path, source, error);
}

fc_status fc_input_take(const fc_source_request *request, size_t file, fc_input **source,
                        fc_error *error) {
    const fc_inputs *inputs = request->inputs;
    if (file == 0 && request->first != NULL && (*source = *request->first) != NULL) {
        *request->first = NULL;
        return FC_OK;
    }
    fc_file *spool = fc_spool_of(inputs, file);
    const fc_input input = {fc_input_name(inputs->paths[file]), -1, .spool = spool,
                            .reads_spool = spool != NULL && inputs->is_spooled,
                            .text = inputs->text};
    FC_TRY(open_input(input, inputs->paths[file], source, error));
    bool has_shrunk = spool == NULL && inputs->sizes != NULL && !(*source)->can_wait &&
                      (uint64_t)(*source)->opened.st_size < inputs->sizes[file];
    return has_shrunk ? fail_shrunk(*source, error) : FC_OK;
}

void fc_input_close(fc_input *source) {
    if (source == NULL)
        return;
    if (source->descriptor >= 0)
        close(source->descriptor);
    if (source->encoding != NULL)
        iconv_close(source->converter);
    fc_unpacker_free(source->unpacker);
    fc_buffer_free(&source->packed);
    fc_buffer_free(&source->encoded);
    free(source);
}

/* The size alone would miss a file that was cut and has grown again, as under `export > file`. */
static fc_status check_tail(fc_input *source, fc_text fresh, fc_error *error) {
    char now[TAIL_BYTES];
    FC_TRY(
        fc_input_peek(source, source->offset - source->tail_size, now, source->tail_size, error));
    if (memcmp(now, source->tail, source->tail_size) != 0)
        return fail_rewritten(source, error);
    source->offset += fresh.size;
    source->tail_size = FC_MIN(fresh.size, TAIL_BYTES);
    memcpy(source->tail, fresh.data + fresh.size - source->tail_size, source->tail_size);
    return FC_OK;
}

/* Files under /sys end before their stated size, but then it has not changed. */
static fc_status check_end(const fc_input *source, fc_error *error) {
    struct stat now;
    if (source->offset >= (uint64_t)source->opened.st_size)
        return FC_OK;
    if (fstat(source->descriptor, &now) != 0)
        return fc_fail_errno(error, errno, "read", source->name);
    bool has_changed = now.st_size != source->opened.st_size ||
                       memcmp(&now.st_ctim, &source->opened.st_ctim, sizeof now.st_ctim) != 0;
    return has_changed ? fail_shrunk(source, error) : FC_OK;
}

static fc_status read_text(fc_input *source, size_t wanted, fc_buffer *out, fc_error *error) {
    size_t size = FC_MIN(wanted, source->text.size);
    fc_buffer_append(out, source->text.data, size);
    source->text = fc_text_after(source->text, size);
    source->file_ended = source->text.size == 0;
    return fc_buffer_status(out, error);
}

static bool is_copied(const fc_input *source) {
    return source->spool != NULL && !source->reads_spool;
}

static fc_status read_file(fc_input *source, size_t wanted, fc_buffer *out, fc_error *error) {
    if (source->text.data != NULL)
        return read_text(source, wanted, out, error);
    if (source->is_bounded)
        wanted = (size_t)FC_MIN(wanted, source->end - source->offset);
    char *room = fc_buffer_reserve(out, wanted);
    if (room == NULL)
        return fc_fail_memory(error);
    struct pollfd waiting = {source->descriptor, POLLIN, 0};
    source->is_quiet =
        source->can_wait && !source->file_ended && poll(&waiting, 1, source->patience_ms) <= 0;
    if (source->file_ended || source->is_quiet)
        return FC_OK;
    ssize_t size = read(source->descriptor, room, wanted);
    if (size < 0)
        return errno == EINTR || errno == EAGAIN
                   ? FC_OK
                   : fc_fail_errno(error, errno, "read", source->name);
    if (!source->can_wait && source->opened.st_size > 0)
        FC_TRY(check_tail(source, (fc_text){room, (size_t)size}, error));
    if (size == 0 && wanted > 0 && !source->can_wait)
        FC_TRY(source->is_bounded ? fail_shrunk(source, error) : check_end(source, error));
    if (is_copied(source))
        FC_TRY(fc_file_write(source->spool, room, (size_t)size, error));
    source->file_ended = size == 0;
    source->position += (size_t)size;
    out->size += (size_t)size;
    return FC_OK;
}

static fc_status sniff(fc_input *source, fc_error *error) {
    FC_TRY(read_file(source, FC_MAGIC_BYTES - source->packed.size, &source->packed, error));
    fc_text start = fc_buffer_text(&source->packed);
    source->sniffed = source->file_ended || start.size == FC_MAGIC_BYTES ||
                      memchr(start.data, '\n', start.size) != NULL;
    return source->sniffed ? fc_unpacker_for(start, &source->unpacker, error) : FC_OK;
}

fc_status fc_input_start(fc_input *source, const atomic_bool *stop, fc_text *start,
                         fc_error *error) {
    source->patience_ms = FC_PATIENCE_MS;
    while (!source->sniffed && (stop == NULL || !atomic_load(stop)))
        FC_TRY(sniff(source, error));
    *start = fc_buffer_text(&source->packed);
    return FC_OK;
}

int fc_input_descriptor(const fc_input *source) {
    return source->can_wait || is_copied(source) ? -1 : source->descriptor;
}

fc_status fc_input_check_unchanged(const fc_input *source, fc_error *error) {
    struct stat now;
    if (fstat(source->descriptor, &now) != 0)
        return fc_fail_errno(error, errno, "read", source->name);
    bool has_changed = now.st_size != source->opened.st_size ||
                       memcmp(&now.st_mtim, &source->opened.st_mtim, sizeof now.st_mtim) != 0;
    return has_changed ? fail_rewritten(source, error) : FC_OK;
}

static fc_status unpack(fc_input *source, size_t wanted, fc_buffer *out, fc_error *error) {
    size_t size_before = out->size;
    fc_text packed = fc_text_after(fc_buffer_text(&source->packed), source->packed_used);
    FC_TRY(fc_unpack(source->unpacker, &packed, wanted, out, error));
    source->packed_used = source->packed.size - packed.size;
    if (packed.size > 0 || out->size > size_before)
        return FC_OK;
    if (source->file_ended) {
        source->bytes_ended = true;
        return fc_unpack_finish(source->unpacker, error);
    }
    source->packed.size = source->packed_used = 0;
    return read_file(source, PACKED_READ_BYTES, &source->packed, error);
}

static fc_status read_bytes(fc_input *source, size_t wanted, fc_buffer *out, fc_error *error) {
    if (!source->sniffed)
        return sniff(source, error);
    if (source->unpacker != NULL)
        return unpack(source, wanted, out, error);
    if (source->packed.size > 0) {
        fc_buffer_append(out, source->packed.data, source->packed.size);
        source->packed.size = 0;
        return fc_buffer_status(out, error);
    }
    FC_TRY(read_file(source, wanted, out, error));
    source->bytes_ended = source->file_ended;
    return FC_OK;
}

/* Some converters hold a letter back in case an accent follows. */
static fc_status flush_converter(fc_input *source, fc_buffer *out, fc_error *error) {
    size_t room = (size_t)4 * LONGEST_UTF8_BYTES;
    char *to = fc_buffer_reserve(out, room);
    if (to == NULL)
        return fc_fail_memory(error);
    if (iconv(source->converter, NULL, NULL, &to, &room) == (size_t)-1)
        return fc_fail_errno(error, errno, "convert the encoding of", source->name);
    out->size = (size_t)(to - out->data);
    return FC_OK;
}

static fc_status convert(fc_input *source, fc_buffer *out, fc_error *error) {
    char *from = source->encoded.data;
    size_t left = source->encoded.size;
    int code = E2BIG;
    while (left > 0 && code == E2BIG) {
        size_t room = (left + 4) * LONGEST_UTF8_BYTES;
        char *to = fc_buffer_reserve(out, room);
        if (to == NULL)
            return fc_fail_memory(error);
        code = iconv(source->converter, &from, &left, &to, &room) == (size_t)-1 ? errno : 0;
        out->size = (size_t)(to - out->data);
    }
    fc_buffer_drop_front(&source->encoded, source->encoded.size - left);
    if (code == EILSEQ || (left > 0 && source->bytes_ended))
        return fc_fail(error, FC_BAD_DATA,
                       "the text is not valid %s; state the file's real \"encoding\"",
                       FC_NAME(source->encoding));
    return source->bytes_ended ? flush_converter(source, out, error) : FC_OK;
}

fc_status fc_input_read(fc_input *source, size_t wanted, int patience_ms, fc_buffer *out,
                        fc_error *error) {
    source->patience_ms = patience_ms;
    source->is_quiet = false;
    if (source->encoding == NULL)
        return read_bytes(source, wanted, out, error);
    fc_status status = read_bytes(source, wanted, &source->encoded, error);
    FC_TRY(convert(source, out, error));
    return status;
}

bool fc_input_set_aside(fc_input *source, size_t size, uint64_t *offset) {
    uint64_t end = source->is_bounded ? source->end : (uint64_t)source->opened.st_size;
    bool is_plain = !source->can_wait && source->sniffed && source->unpacker == NULL &&
                    source->encoding == NULL && source->packed.size == 0 && !is_copied(source);
    *offset = source->offset + source->aside;
    if (!is_plain || source->file_ended || *offset + size > end)
        return false;
    source->aside += size;
    return true;
}

fc_status fc_input_accept(fc_input *source, fc_text bytes, fc_error *error) {
    FC_TRY(check_tail(source, bytes, error));
    source->aside -= bytes.size;
    source->position += bytes.size;
    if (lseek(source->descriptor, (off_t)source->offset, SEEK_SET) < 0)
        return fc_fail_errno(error, errno, "read", source->name);
    return FC_OK;
}

bool fc_input_is_quiet(const fc_input *source) {
    return source->is_quiet;
}

bool fc_input_ended(const fc_input *source) {
    return source->bytes_ended;
}

uint64_t fc_input_position(const fc_input *source) {
    return source->position;
}

/* Whether each byte alone is one character or none that is valid, and the line ends are ASCII's. */
static bool is_single_byte(iconv_t converter) {
    for (int code = 0; code <= UINT8_MAX; code++) {
        char byte = (char)code;
        char converted[2 * LONGEST_UTF8_BYTES] = "";
        size_t room = sizeof converted;
        bool failed = iconv(converter, &(char *){&byte}, &(size_t){1}, &(char *){converted},
                            &room) == (size_t)-1;
        bool is_invalid = failed && errno == EILSEQ;
        bool is_one = fc_size_in_file((fc_text){converted, sizeof converted - room}, true) == 1;
        bool ends_line = fc_is_line_end(byte) || fc_is_line_end(converted[0]);
        (void)iconv(converter, NULL, NULL, NULL, NULL);
        if (!(is_one || is_invalid) || (ends_line && converted[0] != byte))
            return false;
    }
    return true;
}

fc_status fc_input_can_cut(fc_input *source, bool *can_cut, fc_error *error) {
    FC_TRY(fc_input_start(source, NULL, &(fc_text){0}, error));
    *can_cut =
        source->unpacker == NULL && (source->encoding == NULL || is_single_byte(source->converter));
    return FC_OK;
}

fc_status fc_input_peek(const fc_input *source, uint64_t offset, char *bytes, size_t size,
                        fc_error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(source->descriptor, bytes + done, size - done, (off_t)(offset + done));
        if (got == 0)
            return fail_shrunk(source, error);
        if (got < 0 && errno != EINTR)
            return fc_fail_errno(error, errno, "read", source->name);
        done += (size_t)FC_MAX(got, 0);
    }
    return FC_OK;
}

fc_status fc_input_select(fc_input *source, uint64_t start, uint64_t end, fc_error *error) {
    if (lseek(source->descriptor, (off_t)start, SEEK_SET) < 0)
        return fc_fail_errno(error, errno, "read", source->name);
    source->is_bounded = true;
    source->end = end;
    source->offset = start;
    source->tail_size = 0;
    source->position = source->packed.size = source->encoded.size = 0;
    source->file_ended = source->bytes_ended = false;
    return FC_OK;
}

uint64_t fc_size_in_file(fc_text text, bool is_converted) {
    uint64_t size = text.size;
    for (size_t i = 0; is_converted && i < text.size; i++)
        size -= (text.data[i] & 0xC0) == 0x80;
    return size;
}
