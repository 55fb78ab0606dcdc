#include "stats/sums.h"

#include <math.h>
#include <stdlib.h>

#include "base/hash.h"

/* A sum is in two's complement, in units of 2^-1088: below the least double, and such that whole
 * numbers begin a limb. Doubles span 33 limbs, and a spare one takes the carries and the sign. */
enum { UNIT_EXPONENT = -1088, MOST_LIMBS = 34, FRACTION_BITS = 52, EXPONENT_BIAS = 1023 };
/* Written sums are a heading (the first limb, and their count), then records: id, fold and cell. */
enum { WORD = sizeof(uint64_t), HEADING_WORDS = 2, KEY_WORDS = 2 };

static size_t cell_words(const fc_sums *sums) {
    return 1 + sums->limb_count;
}

static uint64_t *cell_at(const fc_sums *sums, size_t place, size_t fold) {
    return (uint64_t *)sums->cells.data + (place * sums->folds + fold) * cell_words(sums);
}

/* Adds `amount` times `sign`, 1 or -1. It has no more limbs than the sum. */
static void add_limbs(uint64_t *sum, size_t size, const void *amount, size_t amount_size,
                      int sign) {
    __int128_t carry = 0;
    uint64_t limb = 0;
    for (size_t i = 0; i < size; i++, carry >>= 64) {
        limb = i < amount_size ? fc_load64((const char *)amount + i * WORD) : 0 - (limb >> 63);
        carry += sum[i] + sign * (__int128_t)limb;
        sum[i] = (uint64_t)carry;
    }
}

/* `cell` has limbs from `first` on, which the sums have too. */
static void add_cell(const fc_sums *sums, uint64_t *to, const void *cell, size_t first,
                     size_t limb_count) {
    to[0] += fc_load64(cell);
    if (limb_count > 0)
        add_limbs(to + 1 + first - sums->first_limb, sums->first_limb + sums->limb_count - first,
                  (const char *)cell + WORD, limb_count, 1);
}

static bool add_empty_cells(fc_sums *sums, size_t count) {
    size_t size = count * cell_words(sums) * WORD; /* of fewer than 2^32 ids */
    void *added = size > 0 ? fc_buffer_extend(&sums->cells, size) : NULL;
    if (added != NULL)
        memset(added, 0, size);
    return !sums->cells.failed;
}

/* Gives all sums the limbs from `first` up to `end`, besides those that they have. */
static bool widen(fc_sums *sums, size_t first, size_t end) {
    if (sums->limb_count > 0) {
        first = FC_MIN(first, sums->first_limb);
        end = FC_MAX(end, sums->first_limb + sums->limb_count);
    }
    if (end - first == sums->limb_count)
        return true;
    fc_sums wide = {sums->folds, first, end - first, sums->ids};
    size_t count = sums->ids.count * sums->folds;
    if (!add_empty_cells(&wide, count))
        return false;
    for (size_t i = 0; i < count; i++)
        add_cell(&wide, cell_at(&wide, 0, i), cell_at(sums, 0, i), sums->first_limb,
                 sums->limb_count);
    fc_buffer_free(&sums->cells);
    *sums = wide;
    return true;
}

/* The id's place, which it gets if it has none; -1 if memory ran out. */
static int64_t place_of(fc_sums *sums, int64_t id) {
    size_t known = sums->ids.count;
    int64_t place = fc_words_add(&sums->ids, (fc_text){(const char *)&id, sizeof id});
    return sums->ids.count == known || add_empty_cells(sums, sums->folds) ? place : -1;
}

int64_t *fc_sums_find(const fc_sums *sums, const int64_t *ids, size_t count, fc_arena *arena) {
    fc_text *keys = fc_arena_alloc(arena, count, sizeof *keys);
    int64_t *places = fc_arena_alloc(arena, count, sizeof *places);
    if (keys == NULL || places == NULL)
        return NULL;
    for (size_t i = 0; i < count; i++)
        keys[i] = (fc_text){(const char *)&ids[i], sizeof *ids};
    fc_words_find_all(&sums->ids, keys, count, places);
    return places;
}

/* A double is `digits` in units of a limb. */
typedef struct {
    __int128_t digits;
    size_t limb, end; /* the limbs that a sum of such needs; none for 0 */
} term;

static inline term term_of(double number) {
    const uint64_t top = UINT64_C(1) << FRACTION_BITS;
    if (number == 0)
        return (term){0, MOST_LIMBS, 0};
    uint64_t bits = fc_load64(&(double){fabs(number)});
    int exponent = (int)(bits >> FRACTION_BITS);
    uint64_t digits = (bits & (top - 1)) | (exponent > 0 ? top : 0);
    int zeros = __builtin_ctzll(digits);
    int shift = FC_MAX(exponent, 1) - EXPONENT_BIAS - FRACTION_BITS - UNIT_EXPONENT + zeros;
    __int128_t size = (__int128_t)(digits >> zeros) << shift % 64;
    size_t limb = (size_t)shift / 64;
    return (term){number < 0 ? -size : size, limb, limb + 2 + (size >> 64 != 0)};
}

static inline void add_term(const fc_sums *sums, uint64_t *cell, term amount) {
    cell[0]++;
    for (size_t i = amount.limb - sums->first_limb; i < sums->limb_count; i++) {
        amount.digits += cell[1 + i];
        cell[1 + i] = (uint64_t)amount.digits;
        amount.digits >>= 64;
    }
}

bool fc_sums_add(fc_sums *sums, const fc_addend *addends, size_t count, fc_arena *scratch) {
    int64_t *ids = fc_arena_alloc(scratch, count, sizeof *ids);
    term *terms = fc_arena_alloc(scratch, count, sizeof *terms);
    if (ids == NULL || terms == NULL)
        return false;
    size_t first = MOST_LIMBS, end = 0;
    for (size_t i = 0; i < count; i++) {
        ids[i] = addends[i].id;
        terms[i] = term_of(addends[i].number);
        first = FC_MIN(first, terms[i].limb);
        end = FC_MAX(end, terms[i].end);
    }
    int64_t *places = fc_sums_find(sums, ids, count, scratch);
    if (places == NULL || (end > 0 && !widen(sums, first, end)))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (places[i] < 0 && (places[i] = place_of(sums, ids[i])) < 0)
            return false;
        __builtin_prefetch(cell_at(sums, (size_t)places[i], addends[i].fold), 1);
    }
    for (size_t i = 0; i < count; i++)
        add_term(sums, cell_at(sums, (size_t)places[i], addends[i].fold), terms[i]);
    return true;
}

/* Correctly rounded. */
static double sum_of(const fc_sums *sums, const uint64_t *limbs) {
    size_t top = sums->limb_count;
    int sign = top > 0 && limbs[top - 1] >> 63 ? -1 : 1;
    uint64_t size[1 + MOST_LIMBS]; /* with a limb below the unit, so that the top has a neighbour */
    memset(size, 0, (1 + top) * WORD);
    add_limbs(size + 1, top, limbs, top, sign);
    while (top > 0 && size[top] == 0)
        top--;
    if (top == 0)
        return 0;
    __uint128_t digits = (__uint128_t)size[top] << 64 | size[top - 1];
    for (size_t i = 0; i + 1 < top; i++)
        digits |= size[i] != 0;
    return sign * ldexp((double)digits, 64 * ((int)(sums->first_limb + top) - 2) + UNIT_EXPONENT);
}

void fc_sums_of_other_folds(const fc_sums *sums, size_t place, fc_subtotal *subtotals) {
    uint64_t all[1 + MOST_LIMBS] = {0};
    for (size_t fold = 0; fold < sums->folds; fold++)
        add_cell(sums, all, cell_at(sums, place, fold), sums->first_limb, sums->limb_count);
    const fc_subtotal total = {(double)all[0], sum_of(sums, all + 1)};
    for (size_t fold = 0; fold < sums->folds; fold++) {
        const uint64_t *own = cell_at(sums, place, fold);
        subtotals[fold] = total;
        if (sums->folds == 1 || own[0] == 0)
            continue;
        uint64_t rest[MOST_LIMBS];
        memcpy(rest, all + 1, sums->limb_count * WORD);
        add_limbs(rest, sums->limb_count, own + 1, sums->limb_count, -1);
        subtotals[fold] = (fc_subtotal){(double)(all[0] - own[0]), sum_of(sums, rest)};
    }
}

typedef struct {
    uint64_t id;
    size_t place;
} placed_id;

static int compare_ids(const void *left, const void *right) {
    const placed_id *a = left;
    const placed_id *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

void fc_sums_write(const fc_sums *sums, fc_buffer *out) {
    const size_t count = sums->ids.count;
    placed_id *sorted = calloc(count + 1, sizeof *sorted);
    if (sorted == NULL) {
        out->failed = true;
        return;
    }
    for (size_t place = 0; place < count; place++)
        sorted[place] = (placed_id){fc_load64(fc_words_at(&sums->ids, place).data), place};
    qsort(sorted, count, sizeof *sorted, compare_ids);
    const uint64_t heading[HEADING_WORDS] = {sums->first_limb, sums->limb_count};
    fc_buffer_append(out, heading, sizeof heading);
    for (size_t i = 0; i < count; i++) {
        for (size_t fold = 0; fold < sums->folds; fold++) {
            const uint64_t key[KEY_WORDS] = {sorted[i].id, fold};
            const uint64_t *cell = cell_at(sums, sorted[i].place, fold);
            if (cell[0] == 0)
                continue;
            fc_buffer_append(out, key, sizeof key);
            fc_buffer_append(out, cell, cell_words(sums) * WORD);
        }
    }
    free(sorted);
}

static uint64_t word_at(const char *words, size_t index) {
    return fc_load64(words + index * WORD);
}

fc_status fc_sums_read(fc_sums *sums, fc_text written, fc_id_move move) {
    const size_t words = written.size / WORD;
    if (words < HEADING_WORDS || written.size % WORD != 0)
        return FC_BAD_DATA;
    const uint64_t first = word_at(written.data, 0), limb_count = word_at(written.data, 1);
    const size_t record_words = KEY_WORDS + 1 + limb_count;
    if (first > MOST_LIMBS || limb_count > MOST_LIMBS - first ||
        (words - HEADING_WORDS) % record_words != 0)
        return FC_BAD_DATA;
    if (limb_count > 0 && !widen(sums, first, first + limb_count))
        return FC_SYSTEM;
    for (size_t at = HEADING_WORDS; at < words; at += record_words) {
        uint64_t id = word_at(written.data, at), fold = word_at(written.data, at + 1);
        if (fold >= sums->folds || word_at(written.data, at + KEY_WORDS) == 0)
            return FC_BAD_DATA;
        id += id >= move.first && id < move.end ? move.step : 0;
        int64_t place = place_of(sums, (int64_t)id);
        if (place < 0)
            return FC_SYSTEM;
        add_cell(sums, cell_at(sums, (size_t)place, fold), written.data + (at + KEY_WORDS) * WORD,
                 first, limb_count);
    }
    return FC_OK;
}

void fc_sums_free(fc_sums *sums) {
    fc_words_free(&sums->ids);
    fc_buffer_free(&sums->cells);
}
