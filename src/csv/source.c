#include "csv/source.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "csv/grammar.h"
#include "csv/unpack.h"

enum { PACKED_READ_BYTES = 128 << 10, PIPE_BYTES = 1 << 20, LONGEST_UTF8_BYTES = 4 };

struct fc_source {
    const char *name;
    int descriptor;
    bool can_wait; /* not a regular file */
    uint64_t position;
    bool is_bounded; /* by fc_source_select, to `left` more bytes */
    uint64_t left;
    bool file_ended;

    bool sniffed;
    fc_unpacker *unpacker; /* NULL for plain bytes */
    fc_buffer packed;      /* read, but not yet unpacked or passed on */
    size_t packed_used;
    bool bytes_ended;

    const char *encoding;
    iconv_t converter;
    fc_buffer encoded; /* unpacked, but not yet converted */
};

const char *fc_source_name(const char *path) {
    return strcmp(path, "-") == 0 ? "<stdin>" : path;
}

static bool open_converter(const char *encoding, iconv_t *converter) {
    *converter = iconv_open("UTF-8", encoding);
    return (intptr_t)*converter != -1;
}

bool fc_encoding_is_known(const char *encoding) {
    /* An empty name means the locale's, and "//IGNORE" would drop bytes silently. */
    iconv_t converter;
    if (*encoding == '\0' || strchr(encoding, '/') != NULL || !open_converter(encoding, &converter))
        return false;
    iconv_close(converter);
    return true;
}

static fc_status open_source(fc_source *source, const char *path, const char *encoding,
                             fc_error *error) {
    /* Non-blocking, so that a FIFO with no writer yet is waited for in poll, like any pipe. */
    source->descriptor = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)
                                                : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (source->descriptor < 0 || fstat(source->descriptor, &status) != 0)
        return fc_fail_errno(error, errno, "read", source->name);
    source->can_wait = !S_ISREG(status.st_mode);
    if (S_ISFIFO(status.st_mode)) /* lets the writer work on while we do */
        (void)fcntl(source->descriptor, F_SETPIPE_SZ, PIPE_BYTES);
    if (encoding != NULL && !open_converter(encoding, &source->converter))
        return fc_fail_errno(error, errno, "convert the encoding of", source->name);
    source->encoding = encoding;
    return FC_OK;
}

fc_status fc_source_open(const char *path, const char *encoding, fc_source **source,
                         fc_error *error) {
    *source = calloc(1, sizeof **source);
    if (*source == NULL)
        return fc_fail_memory(error);
    (*source)->name = fc_source_name(path);
    fc_status status = open_source(*source, path, encoding, error);
    if (status != FC_OK) {
        fc_source_close(*source);
        *source = NULL;
    }
    return status;
}

void fc_source_close(fc_source *source) {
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

static fc_status fail_shrunk(const fc_source *source, fc_error *error) {
    return fc_fail(error, FC_SYSTEM, "cannot read %s: it became shorter during the run",
                   FC_PATH(source->name));
}

static fc_status read_file(fc_source *source, size_t wanted, fc_buffer *out, fc_error *error) {
    if (source->is_bounded)
        wanted = (size_t)FC_MIN(wanted, source->left);
    char *room = fc_buffer_reserve(out, wanted);
    if (room == NULL)
        return fc_fail_memory(error);
    struct pollfd waiting = {source->descriptor, POLLIN, 0};
    if (source->file_ended || (source->can_wait && poll(&waiting, 1, FC_SOURCE_PATIENCE_MS) <= 0))
        return FC_OK;
    ssize_t size = read(source->descriptor, room, wanted);
    if (size < 0)
        return errno == EINTR || errno == EAGAIN
                   ? FC_OK
                   : fc_fail_errno(error, errno, "read", source->name);
    if (source->is_bounded) {
        if (size == 0 && wanted > 0)
            return fail_shrunk(source, error);
        source->left -= (size_t)size;
    }
    source->file_ended = size == 0;
    source->position += (size_t)size;
    out->size += (size_t)size;
    return FC_OK;
}

static fc_status sniff(fc_source *source, fc_error *error) {
    FC_TRY(read_file(source, FC_UNPACK_MAGIC_BYTES - source->packed.size, &source->packed, error));
    fc_text start = fc_buffer_text(&source->packed);
    source->sniffed = source->file_ended || start.size == FC_UNPACK_MAGIC_BYTES ||
                      memchr(start.data, '\n', start.size) != NULL;
    return source->sniffed ? fc_unpacker_for(start, &source->unpacker, error) : FC_OK;
}

static fc_status unpack(fc_source *source, size_t wanted, fc_buffer *out, fc_error *error) {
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

static fc_status read_bytes(fc_source *source, size_t wanted, fc_buffer *out, fc_error *error) {
    if (!source->sniffed)
        return sniff(source, error);
    if (source->unpacker != NULL)
        return unpack(source, wanted, out, error);
    fc_buffer_append(out, source->packed.data, source->packed.size);
    source->packed.size = 0;
    FC_TRY(fc_buffer_status(out, error));
    FC_TRY(read_file(source, wanted, out, error));
    source->bytes_ended = source->file_ended;
    return FC_OK;
}

static fc_status convert(fc_source *source, fc_buffer *out, fc_error *error) {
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
    return FC_OK;
}

fc_status fc_source_read(fc_source *source, size_t wanted, fc_buffer *out, fc_error *error) {
    if (source->encoding == NULL)
        return read_bytes(source, wanted, out, error);
    fc_status status = read_bytes(source, wanted, &source->encoded, error);
    FC_TRY(convert(source, out, error));
    return status;
}

bool fc_source_ended(const fc_source *source) {
    return source->bytes_ended;
}

uint64_t fc_source_position(const fc_source *source) {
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

fc_status fc_source_can_cut(fc_source *source, bool *can_cut, fc_error *error) {
    while (!source->sniffed)
        FC_TRY(sniff(source, error));
    *can_cut =
        source->unpacker == NULL && (source->encoding == NULL || is_single_byte(source->converter));
    return FC_OK;
}

fc_status fc_source_peek(const fc_source *source, uint64_t offset, char *bytes, size_t size,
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

fc_status fc_source_select(fc_source *source, uint64_t start, uint64_t end, fc_error *error) {
    if (lseek(source->descriptor, (off_t)start, SEEK_SET) < 0)
        return fc_fail_errno(error, errno, "read", source->name);
    source->is_bounded = true;
    source->left = end - start;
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
