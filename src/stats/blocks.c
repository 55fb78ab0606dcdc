#include "stats/blocks.h"

#include <endian.h>
#include <errno.h>

#include "base/hash.h"
#include "base/limits.h"
#include "base/settings.h"

#define BLOCK_BYTES (256 * FC_KIB)
/* A block runs over by at most one text. */
#define LARGEST_BLOCK_BYTES (1024 * FC_MIB)

enum { LONGEST_NUMBER_BYTES = 10 };

static void write_bytes(fc_block_writer *writer, const void *bytes, size_t size) {
    if (writer->error->status == FC_OK)
        writer->error->status = fc_file_write(writer->file, bytes, size, writer->error);
}

static void write_block(fc_block_writer *writer) {
    fc_text block = fc_buffer_text(&writer->block);
    if (writer->error->status == FC_OK)
        (void)fc_buffer_status(&writer->block, writer->error);
    writer->checksum = fc_xxh3(block.data, block.size, writer->checksum);
    write_bytes(writer, &(uint32_t){htole32((uint32_t)block.size)}, sizeof(uint32_t));
    write_bytes(writer, block.data, block.size);
    write_bytes(writer, &(uint64_t){htole64(writer->checksum)}, sizeof(uint64_t));
    writer->block.size = 0;
}

void fc_put_number(fc_block_writer *writer, uint64_t number) {
    if (writer->block.size >= BLOCK_BYTES)
        write_block(writer);
    char *at = fc_buffer_reserve(&writer->block, LONGEST_NUMBER_BYTES);
    if (at == NULL)
        return;
    for (; number > 0x7F; number >>= 7)
        *at++ = (char)(number | 0x80);
    *at++ = (char)number;
    writer->block.size = (size_t)(at - writer->block.data);
}

void fc_put_bytes(fc_block_writer *writer, fc_text text) {
    fc_put_number(writer, text.size);
    fc_buffer_append(&writer->block, text.data, text.size);
}

fc_status fc_put_end(fc_block_writer *writer) {
    if (writer->block.size > 0)
        write_block(writer);
    write_block(writer);
    fc_buffer_free(&writer->block);
    return writer->error->status;
}

bool fc_take_expect(fc_block_reader *reader, bool holds) {
    if (!holds && fc_reading_ok(reader))
        (void)fc_fail_in(reader->error, FC_BAD_DATA, reader->name, 0,
                         "the state is damaged or cut short; make it again with fit %s",
                         FC_SETTINGS.partial);
    return holds && fc_reading_ok(reader);
}

bool fc_take_allocated(fc_block_reader *reader, bool allocated) {
    if (!allocated && fc_reading_ok(reader))
        (void)fc_fail_memory(reader->error);
    return allocated && fc_reading_ok(reader);
}

static bool read_bytes(fc_block_reader *reader, void *bytes, size_t size) {
    bool is_whole = fread(bytes, 1, size, reader->file) == size;
    if (ferror(reader->file))
        (void)fc_fail_errno(reader->error, errno, "read", reader->name);
    return fc_take_expect(reader, is_whole);
}

static bool read_block(fc_block_reader *reader) {
    uint32_t size = 0;
    uint64_t stated = 0;
    fc_buffer *block = &reader->block;
    reader->position = block->size = 0;
    if (!read_bytes(reader, &size, sizeof size) ||
        !fc_take_expect(reader, le32toh(size) <= LARGEST_BLOCK_BYTES))
        return false;
    /* Piece by piece, so that a damaged size cannot claim memory that the file does not fill. */
    do {
        size_t piece = FC_MIN(le32toh(size) - block->size, 2 * BLOCK_BYTES);
        char *room = fc_buffer_extend(block, piece);
        if (!fc_take_allocated(reader, room != NULL) || !read_bytes(reader, room, piece))
            return false;
    } while (block->size < le32toh(size));
    reader->checksum = fc_xxh3(block->data, block->size, reader->checksum);
    return read_bytes(reader, &stated, sizeof stated) &&
           fc_take_expect(reader, le64toh(stated) == reader->checksum);
}

uint64_t fc_take_number(fc_block_reader *reader) {
    if (!fc_reading_ok(reader) || (reader->position == reader->block.size && !read_block(reader)))
        return 0;
    uint64_t number = 0;
    for (int shift = 0; shift < 64 && reader->position < reader->block.size; shift += 7) {
        uint8_t byte = (uint8_t)reader->block.data[reader->position++];
        number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return number;
    }
    fc_take_expect(reader, false);
    return 0;
}

fc_text fc_take_bytes(fc_block_reader *reader) {
    uint64_t size = fc_take_number(reader);
    if (!fc_take_expect(reader, size <= reader->block.size - reader->position))
        return (fc_text){"", 0};
    reader->position += size;
    return (fc_text){reader->block.data + reader->position - size, size};
}

fc_status fc_take_end(fc_block_reader *reader) {
    if (fc_take_expect(reader, reader->position == reader->block.size) && read_block(reader))
        fc_take_expect(reader, reader->block.size == 0 && getc(reader->file) == EOF);
    fc_buffer_free(&reader->block);
    return reader->error->status;
}
