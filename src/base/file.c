#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/c_locale.h"
#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { READ_BYTES = 4096, HASHED_BYTES = 64 << 10, SAMPLES = 64 };

static int read_all(int descriptor, size_t limit, fc_buffer *contents) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return errno;
    size_t expected = FC_MIN((size_t)status.st_size, limit) + 1;
    if (fc_buffer_reserve(contents, expected + READ_BYTES) == NULL)
        return ENOMEM;
    while (contents->size <= limit) {
        char *room = fc_buffer_reserve(contents, READ_BYTES);
        if (room == NULL)
            return ENOMEM;
        ssize_t size = read(descriptor, room, contents->capacity - contents->size);
        if (size == 0)
            break;
        if (size < 0 && errno != EINTR)
            return errno;
        contents->size += size > 0 ? (size_t)size : 0;
    }
    return 0;
}

int fc_read_file(const char *path, size_t limit, fc_buffer *contents) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    int code = read_all(descriptor, limit, contents);
    close(descriptor);
    return code;
}

int fc_hash_file(const char *path, uint64_t offset, uint64_t *hash) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    XXH3_state_t state;
    XXH3_64bits_reset(&state);
    char bytes[HASHED_BYTES];
    ssize_t size;
    for (; (size = pread(descriptor, bytes, sizeof bytes, (off_t)offset)) > 0;
         offset += (uint64_t)size)
        XXH3_64bits_update(&state, bytes, (size_t)size);
    int code = size < 0 ? errno : 0;
    close(descriptor);
    *hash = XXH3_64bits_digest(&state);
    return code;
}

int fc_hash_samples(const char *path, uint64_t size, uint64_t *hash) {
    if (size <= SAMPLES * READ_BYTES)
        return fc_hash_file(path, 0, hash);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    int code = 0;
    *hash = 0;
    for (uint64_t i = 0; i < SAMPLES && code == 0; i++) {
        char bytes[READ_BYTES];
        off_t offset = (off_t)((size - READ_BYTES) * i / (SAMPLES - 1));
        ssize_t got = pread(descriptor, bytes, sizeof bytes, offset);
        code = got < 0 ? errno : 0;
        *hash = fc_xxh3(bytes, (size_t)FC_MAX(got, 0), *hash);
    }
    close(descriptor);
    return code;
}

fc_status fc_file_fail(const fc_file *file, int code, fc_error *error) {
    fc_status status = fc_fail_errno(error, code, "write", file->name);
    if (file->advice != NULL)
        fc_format_into(error->message + error->cause_size,
                       sizeof error->message - error->cause_size, "; %s", file->advice);
    return status;
}

/* A negative offset means the file's own position. */
static fc_status write_all(fc_file *file, int64_t offset, const char *bytes, size_t size,
                           fc_error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t written =
            offset < 0 ? write(file->descriptor, bytes + done, size - done)
                       : pwrite(file->descriptor, bytes + done, size - done, offset + (off_t)done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN) /* whoever gave us this pipe made it non-blocking */
            (void)poll(&(struct pollfd){file->descriptor, POLLOUT, 0}, 1, -1);
        else if (errno != EINTR)
            return fc_file_fail(file, errno, error);
    }
    return FC_OK;
}

fc_status fc_file_write(fc_file *file, const void *bytes, size_t size, fc_error *error) {
    return write_all(file, -1, bytes, size, error);
}

fc_status fc_file_write_at(fc_file *file, uint64_t offset, const void *bytes, size_t size,
                           fc_error *error) {
    return write_all(file, (int64_t)offset, bytes, size, error);
}

fc_status fc_file_read_at(const fc_file *file, uint64_t offset, void *bytes, size_t size,
                          fc_error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t got =
            pread(file->descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got == 0 || (got < 0 && errno != EINTR))
            return fc_fail_errno(error, got == 0 ? EIO : errno, "read", file->name);
        done += (size_t)FC_MAX(got, 0);
    }
    return FC_OK;
}

fc_status fc_file_write_buffer(fc_file *file, const fc_buffer *buffer, fc_error *error) {
    FC_TRY(fc_buffer_status(buffer, error));
    return fc_file_write(file, buffer->data, buffer->size, error);
}

fc_status fc_file_close(fc_file *file, fc_error *error) {
    fc_file closing = *file;
    *file = (fc_file){0};
    if (fc_file_is_open(&closing) && close(closing.descriptor) != 0)
        return fc_fail_errno(error, errno, "write", closing.name);
    return FC_OK;
}

fc_status fc_file_complete(fc_file *file, fc_buffer *text, fc_error *error) {
    fc_status status = fc_file_write_buffer(file, text, error);
    if (status == FC_OK)
        status = fc_file_close(file, error);
    fc_file_abandon(file);
    fc_buffer_free(text);
    return status;
}

void fc_file_abandon(fc_file *file) {
    if (fc_file_is_open(file))
        close(file->descriptor);
    *file = (fc_file){0};
}

/* /tmp is often held in memory, and /var/tmp is not. */
const char *fc_temporary_folder(void) {
    const char *chosen = getenv("TMPDIR");
    if (chosen != NULL && *chosen != '\0')
        return chosen;
    return access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}
