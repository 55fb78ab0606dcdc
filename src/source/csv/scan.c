#include "source/csv/scan.h"

#include "source/csv/masks.h"

enum { BLOCK_BYTES = 64 };

typedef fc_masks mask_function(const char *block, char delimiter, char quote);
typedef uint64_t parity_function(uint64_t quotes);
typedef void position_function(uint32_t *out, uint64_t bits, uint32_t base);

/* What one block tells the next about quotes. */
typedef struct {
    uint64_t inside;   /* all ones if a quoted cell is open */
    uint64_t may_open; /* 1 if a quote at the next byte would open a cell */
    uint64_t closed;   /* 1 if the last byte was a closing quote */
    uint64_t must_end; /* 1 if only trimmed blanks have come since a closing quote */
    uint64_t escapes;  /* not 0 once a doubled quote or a quoted line end has been seen */
} quote_carry;

/* Each start spreads over the blanks that stand there, and to the byte after them. */
static inline uint64_t past_blanks(uint64_t starts, uint64_t blanks) {
    return starts | ((blanks + (starts & blanks)) ^ blanks);
}

static inline uint64_t cell_starts(uint64_t separators, uint64_t trimmed,
                                   const quote_carry *carry) {
    return past_blanks(separators << 1 | carry->may_open, trimmed);
}

/* Takes the quoted bytes out of the block's separators. A quote in the midst of a plain cell is
 * text, so parity is worked out anew without it. Returns the bits of any text after a closing
 * quote, from where on only the state machine knows. */
FC_ALWAYS_INLINE uint64_t mask_quoted(parity_function *parity_of, fc_masks *masks, uint64_t trimmed,
                                      quote_carry *carry) {
    for (;;) {
        uint64_t inside = parity_of(masks->quotes) ^ carry->inside;
        uint64_t closing = masks->quotes & ~inside;
        uint64_t after_closing = closing << 1 | carry->closed;
        uint64_t doubled = masks->quotes & inside & after_closing;
        uint64_t separators = (masks->delimiters | masks->line_ends) & ~inside;
        uint64_t ends = past_blanks(after_closing | carry->must_end, trimmed);
        uint64_t odd = ends & ~(separators | doubled | trimmed);
        uint64_t strays =
            masks->quotes & inside & ~(cell_starts(separators, trimmed, carry) | ends);
        if (strays != 0 && (odd & (strays ^ (strays - 1))) == 0) {
            masks->quotes ^= strays & (0 - strays);
            continue;
        }
        carry->escapes |= doubled | (masks->line_ends & inside);
        carry->inside = 0 - (inside >> 63);
        carry->closed = closing >> 63;
        carry->must_end = (closing | (ends & trimmed)) >> 63;
        masks->delimiters &= ~inside;
        masks->line_ends &= ~inside;
        return odd;
    }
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
FC_ALWAYS_INLINE size_t scan_stretch(mask_function *masks_of, parity_function *parity_of,
                                     position_function *store_positions, const fc_syntax *syntax,
                                     fc_text text, size_t start, fc_scan *scan) {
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
        fc_masks masks = masks_of(text.data + base, rules.delimiter, rules.quote);
        if (text.size - base < BLOCK_BYTES)
            keep_only(&masks, (UINT64_C(1) << (text.size - base)) - 1);
        seen.blanks |= masks.blanks;
        seen.non_ascii |= masks.non_ascii;
        uint64_t trimmed = rules.trim ? masks.blanks : 0;
        if (rules.quote != 0 && (masks.quotes | carry.inside | carry.must_end) != 0) {
            uint64_t odd = mask_quoted(parity_of, &masks, trimmed, &carry);
            seen.quotes |= masks.quotes;
            ordinary = odd == 0;
            if (!ordinary)
                keep_only(&masks, (odd - 1) & ~odd);
        }
        uint64_t separators = masks.delimiters | masks.line_ends;
        carry.may_open = (separators | (cell_starts(separators, trimmed, &carry) & trimmed)) >> 63;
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
#define STRETCH_FUNCTION(name, TARGET, ...)                                                        \
    static size_t TARGET name(const fc_syntax *syntax, fc_text text, size_t start,                 \
                              fc_scan *scan) {                                                     \
        return scan != NULL ? scan_stretch(__VA_ARGS__, syntax, text, start, scan)                 \
                            : scan_stretch(__VA_ARGS__, syntax, text, start, NULL);                \
    }

STRETCH_FUNCTION(stretch_portable, , fc_masks_portable, fc_parity_portable,
                 fc_store_positions_portable)
#if FC_HAS_AVX2
STRETCH_FUNCTION(stretch_avx2, FC_TARGET_AVX2, fc_masks_avx2, fc_parity_avx2,
                 fc_store_positions_avx2)
STRETCH_FUNCTION(stretch_avx512, FC_TARGET_AVX512, fc_masks_avx512, fc_parity_avx2,
                 fc_store_positions_avx512)
#elif FC_HAS_NEON
STRETCH_FUNCTION(stretch_neon, , fc_masks_neon, fc_parity_portable, fc_store_positions_portable)
#endif

static __typeof__(stretch_portable) *const STRETCH_FUNCTIONS[FC_SIMD_COUNT] = {
    [FC_SIMD_SCALAR] = stretch_portable,
#if FC_HAS_AVX2
    [FC_SIMD_AVX2] = stretch_avx2,
    [FC_SIMD_AVX512] = stretch_avx512,
#elif FC_HAS_NEON
    [FC_SIMD_NEON] = stretch_neon,
#endif
};

/* Where the next escape from `at` on is, or the text's end. */
static size_t find_escape(const fc_syntax *syntax, fc_text text, size_t at) {
    const char *found =
        syntax->escape != 0 ? memchr(text.data + at, syntax->escape, text.size - at) : NULL;
    return found != NULL ? (size_t)(found - text.data) : text.size;
}

/* The masks know neither escapes nor longer delimiters. `*escape` starts as find_escape's result,
 * and is kept up to date. */
static size_t skip_ordinary(fc_simd simd, const fc_syntax *syntax, fc_text text, size_t at,
                            size_t *escape, fc_scan *scan) {
    if (syntax->is_spaced || syntax->delimiter_tail.size > 0 || begins_oddly(syntax, text, at))
        return at;
    if (*escape < at)
        *escape = find_escape(syntax, text, at);
    return STRETCH_FUNCTIONS[simd](syntax, (fc_text){text.data, *escape}, at, scan);
}

bool fc_scan_text(fc_simd simd, const fc_syntax *syntax, fc_text text, fc_scan *scan) {
    fc_scan_clear(scan);
    size_t escape = find_escape(syntax, text, 0);
    for (size_t at = 0; at < text.size && !fc_scan_has_failed(scan);) {
        at = skip_ordinary(simd, syntax, text, at, &escape, scan);
        if (at < text.size)
            fc_parse_record(syntax, text, &at, scan);
    }
    return !fc_scan_has_failed(scan);
}

size_t fc_scan_whole_records(fc_simd simd, const fc_syntax *syntax, fc_text text) {
    /* A last CR may be half of a CRLF. Any CR before it is then known not to be. */
    if (text.size > 0 && text.data[text.size - 1] == '\r')
        text.size--;
    size_t escape = find_escape(syntax, text, 0);
    if (escape == text.size &&
        (syntax->quote == 0 || memchr(text.data, syntax->quote, text.size) == NULL)) {
        while (text.size > 0 && !fc_is_line_end(text.data[text.size - 1]))
            text.size--;
        return text.size;
    }
    for (size_t at = 0;;) {
        size_t whole = at = skip_ordinary(simd, syntax, text, at, &escape, NULL);
        if (at == text.size || !fc_parse_record(syntax, text, &at, NULL))
            return whole;
    }
}
