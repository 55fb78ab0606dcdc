#include "source/csv/scan.h"

#include "source/csv/masks.h"

enum { BLOCK_BYTES = 64 };

typedef fc_masks mask_function(const char *block, char delimiter);
typedef void position_function(uint32_t *out, uint64_t bits, uint32_t base);

/* What one block tells the next about quotes. */
typedef struct {
    uint64_t inside;   /* all ones if a quoted cell is open */
    uint64_t may_open; /* 1 if a quote at the next byte would open a cell or double a quote */
    uint64_t closed;   /* 1 if the last byte was a closing quote */
    uint64_t escapes;  /* not 0 once a doubled quote or a quoted line end has been seen */
} quote_carry;

/* Takes the quoted bytes out of the block's separators. Quote parity tells them only while each
 * quote stands where the grammar gives it a meaning, so this returns the bits that break that. */
FC_ALWAYS_INLINE uint64_t mask_quoted(fc_masks *masks, quote_carry *carry) {
    uint64_t inside = masks->quotes;
    for (int shift = 1; shift < BLOCK_BYTES; shift *= 2)
        inside ^= inside << shift;
    inside ^= carry->inside;

    uint64_t opening = masks->quotes & inside;
    uint64_t closing = masks->quotes & ~inside;
    uint64_t after_closing = closing << 1 | carry->closed;
    carry->escapes |= (opening & after_closing) | (masks->line_ends & inside);
    masks->delimiters &= ~inside;
    masks->line_ends &= ~inside;
    uint64_t separators = masks->delimiters | masks->line_ends;
    uint64_t may_open = (separators | closing) << 1 | carry->may_open;
    carry->inside = 0 - (inside >> 63);
    carry->closed = closing >> 63;
    return (opening & ~may_open) | (after_closing & ~(separators | opening));
}

/* Whether the record at `at` begins with something that only the state machine knows. */
static inline bool begins_oddly(const fc_syntax *syntax, fc_text text, size_t at) {
    fc_text rest = fc_text_after(text, at);
    return fc_text_starts_with(rest, fc_text_of(FC_BYTE_ORDER_MARK)) ||
           (syntax->comment.size > 0 && rest.size > 0 && rest.data[0] == syntax->comment.data[0] &&
            fc_text_starts_with(rest, syntax->comment));
}

static inline bool make_room(fc_buffer *buffer, size_t used, size_t item_size) {
    size_t extra = (BLOCK_BYTES + 4) * item_size;
    if (used * item_size + extra <= buffer->capacity)
        return true;
    buffer->size = used * item_size;
    return fc_buffer_reserve(buffer, extra) != NULL;
}

/* A run of ordinary records. With no scan, only their end is sought. */
typedef struct {
    fc_scan *scan;
    size_t record_start;
    size_t first_bound; /* the bound before `record_start` */
    size_t bound_count;
    size_t record_count;
} stretch;

/* Ends a record at each of the block's line ends. Returns false if the next one begins oddly. */
FC_ALWAYS_INLINE bool end_records(const fc_syntax *syntax, fc_text text, size_t base,
                                  const fc_masks *masks, stretch *run) {
    for (uint64_t ends = masks->line_ends; ends != 0; ends &= ends - 1) {
        size_t end = base + (size_t)__builtin_ctzll(ends);
        if (run->scan != NULL) {
            uint64_t before = (masks->delimiters | masks->line_ends) & (ends ^ (ends - 1));
            size_t bound = run->bound_count + (size_t)__builtin_popcountll(before) - 1;
            bool completes_crlf = end > 0 && text.data[end] == '\n' && text.data[end - 1] == '\r';
            ((fc_record *)run->scan->records.data)[run->record_count] = (fc_record){
                (uint32_t)run->first_bound, (uint32_t)(bound - run->first_bound), FC_RECORD_CELLS};
            run->record_count += !completes_crlf;
            run->first_bound = bound;
        }
        run->record_start = end + 1;
        if (begins_oddly(syntax, text, end + 1))
            return false;
    }
    return true;
}

FC_ALWAYS_INLINE void keep_only(fc_masks *masks, uint64_t kept) {
    masks->delimiters &= kept;
    masks->line_ends &= kept;
    masks->quotes &= kept;
}

/* Scans from the record at `start` until one is unusual or unfinished; returns where that begins.
 */
FC_ALWAYS_INLINE size_t scan_stretch(mask_function *masks_of, position_function *store_positions,
                                     const fc_syntax *syntax, fc_text text, size_t start,
                                     fc_scan *scan) {
    stretch run = {.scan = scan, .record_start = start};
    if (scan != NULL) {
        fc_buffer_append(&scan->bounds, &(uint32_t){(uint32_t)start - 1}, sizeof(uint32_t));
        run.bound_count = scan->bounds.size / sizeof(uint32_t);
        run.first_bound = run.bound_count - 1;
        run.record_count = fc_scan_record_count(scan);
    }
    const fc_syntax rules = *syntax; /* a copy, which the stores below cannot alias */
    quote_carry carry = {.may_open = 1};
    fc_masks seen = {0};
    bool ordinary = true;
    for (size_t base = start; ordinary && base < text.size; base += BLOCK_BYTES) {
        fc_masks masks = masks_of(text.data + base, rules.delimiter);
        if (text.size - base < BLOCK_BYTES)
            keep_only(&masks, (UINT64_C(1) << (text.size - base)) - 1);
        seen.blanks |= masks.blanks;
        seen.non_ascii |= masks.non_ascii;
        if (rules.quote && (masks.quotes | carry.inside | carry.closed) != 0) {
            seen.quotes = 1;
            uint64_t odd = mask_quoted(&masks, &carry);
            ordinary = odd == 0;
            if (!ordinary)
                keep_only(&masks, (odd - 1) & ~odd);
        }
        uint64_t separators = masks.delimiters | masks.line_ends;
        carry.may_open = separators >> 63 | carry.closed;
        if (scan != NULL) {
            if (!make_room(&scan->bounds, run.bound_count, sizeof(uint32_t)) ||
                !make_room(&scan->records, run.record_count, sizeof(fc_record)))
                return text.size;
            store_positions((uint32_t *)scan->bounds.data + run.bound_count, separators,
                            (uint32_t)base);
        }
        ordinary &= end_records(&rules, text, base, &masks, &run);
        run.bound_count += (size_t)__builtin_popcountll(separators);
    }
    if (scan != NULL) {
        scan->bounds.size = (run.first_bound + 1) * sizeof(uint32_t);
        scan->records.size = run.record_count * sizeof(fc_record);
        scan->has_quotes |= seen.quotes != 0;
        scan->has_blanks |= seen.blanks != 0;
        scan->has_escapes |= carry.escapes != 0;
        scan->has_non_ascii |= seen.non_ascii != 0;
    }
    return run.record_start;
}

/* Two copies of the body for each instruction set: with a scan, and the cheaper one without. */
#define STRETCH_FUNCTION(name, masks_of, store_positions)                                          \
    static size_t name(const fc_syntax *syntax, fc_text text, size_t start, fc_scan *scan) {       \
        return scan != NULL ? scan_stretch(masks_of, store_positions, syntax, text, start, scan)   \
                            : scan_stretch(masks_of, store_positions, syntax, text, start, NULL);  \
    }

STRETCH_FUNCTION(stretch_portable, fc_masks_portable, fc_store_positions_portable)
#if FC_HAS_AVX2
FC_TARGET_AVX2 STRETCH_FUNCTION(stretch_simd, fc_masks_avx2, fc_store_positions_avx2)
#elif FC_HAS_NEON
STRETCH_FUNCTION(stretch_simd, fc_masks_neon, fc_store_positions_portable)
#else
#define stretch_simd stretch_portable
#endif

    static size_t
    skip_ordinary(fc_simd simd, const fc_syntax *syntax, fc_text text, size_t at, fc_scan *scan) {
    if (begins_oddly(syntax, text, at))
        return at;
    return (simd == FC_SIMD_SCALAR ? stretch_portable : stretch_simd)(syntax, text, at, scan);
}

bool fc_scan_text(fc_simd simd, const fc_syntax *syntax, fc_text text, fc_scan *scan) {
    fc_scan_clear(scan);
    for (size_t at = 0; at < text.size && !scan->bounds.failed && !scan->records.failed;) {
        at = skip_ordinary(simd, syntax, text, at, scan);
        if (at < text.size)
            fc_parse_record(syntax, text, &at, scan);
    }
    return !scan->bounds.failed && !scan->records.failed;
}

size_t fc_scan_whole_records(fc_simd simd, const fc_syntax *syntax, fc_text text) {
    /* A last CR may be half of a CRLF. Any CR before it is then known not to be. */
    if (text.size > 0 && text.data[text.size - 1] == '\r')
        text.size--;
    if (!syntax->quote || memchr(text.data, '"', text.size) == NULL) {
        while (text.size > 0 && !fc_is_line_end(text.data[text.size - 1]))
            text.size--;
        return text.size;
    }
    for (size_t at = 0;;) {
        size_t whole = at = skip_ordinary(simd, syntax, text, at, NULL);
        if (at == text.size || !fc_parse_record(syntax, text, &at, NULL))
            return whole;
    }
}
