#include "source/csv/foreign.h"

#define MAGIC(bytes)                                                                               \
    { bytes, sizeof(bytes) - 1 }
#define PIPE_THROUGH(command) "pipe it in: " command " | featcol ..."
#define THROUGH_DUCKDB(reader)                                                                     \
    PIPE_THROUGH("duckdb -c \"COPY (FROM " reader "('FILE')) TO '/dev/stdout' (HEADER)\"")
#define THROUGH_PYTHON "read it with the Python package and pyarrow"

static const fc_foreign XLSX = {"an Excel workbook (xlsx)", "save its sheet as CSV UTF-8", true};
static const fc_foreign ENCRYPTED = {"encrypted Parquet", "write it again without encryption",
                                     true};
static const fc_foreign JSON_LINES = {"JSON lines", THROUGH_DUCKDB("read_json"), .is_json = true};
static const fc_foreign JSON = {"JSON", THROUGH_DUCKDB("read_json"), .is_json = true};

static const struct {
    fc_text magic;
    fc_foreign foreign;
    size_t offset;
} SIGNATURES[] = {
    {MAGIC("PK\x03\x04"), {"a zip archive", PIPE_THROUGH("unzip -p FILE NAME.csv"), true}},
    {MAGIC("1AY&SY"), {"compressed by bzip2", PIPE_THROUGH("bzcat FILE"), true}, 4},
    {MAGIC("\xFD\x37zXZ\0"), {"compressed by xz", PIPE_THROUGH("xzcat FILE"), true}},
    {MAGIC("\x04\x22\x4D\x18"), {"compressed by LZ4", PIPE_THROUGH("lz4cat FILE"), true}},
    {MAGIC("7z\xBC\xAF\x27\x1C"), {"a 7z archive", PIPE_THROUGH("7z e -so FILE NAME.csv"), true}},
    {MAGIC("ustar\0"), {"a tar archive", PIPE_THROUGH("tar -xOf FILE NAME.csv"), true}, 257},
    {MAGIC("ustar  \0"), {"a tar archive", PIPE_THROUGH("tar -xOf FILE NAME.csv"), true}, 257},
    {MAGIC("PAR1\x15"),
     {"Parquet", THROUGH_DUCKDB("read_parquet"), true, .columnar = FC_PARQUET_FILE}},
    {MAGIC("ARROW1\0"), {"an Arrow file", THROUGH_PYTHON, true, .columnar = FC_ARROW_FILE}},
    {MAGIC("\xFF\xFF\xFF\xFF"),
     {"an Arrow stream", THROUGH_PYTHON, true, .columnar = FC_ARROW_STREAM}},
    {MAGIC("FEA1\0"), {"Feather 1", "save it again as Feather 2, which is Arrow", true}},
    {MAGIC("\xD0\xCF\x11\xE0"), {"an Excel workbook (xls)", "save its sheet as CSV UTF-8", true}},
    {MAGIC("SQLite format 3\0"),
     {"an SQLite database", PIPE_THROUGH("sqlite3 -csv -header FILE 'SELECT * FROM NAME'"), true}},
    {MAGIC("<!DOCTYPE html"), {"a web page", "download the raw file"}},
    {MAGIC("<!doctype html"), {"a web page", "download the raw file"}},
    {MAGIC("version https://git-lfs"), {"a pointer of Git LFS", "fetch the file: git lfs pull"}},
};

/* Takes the byte, and the white space before it, off the front. */
static bool take_mark(fc_text *rest, char mark) {
    *rest = fc_text_past_spaces(*rest);
    bool is_there = rest->size > 0 && rest->data[0] == mark;
    *rest = fc_text_after(*rest, is_there);
    return is_there;
}

/* One object on the first line may also be a title above a table, or the first of a row's cells. */
static const fc_foreign *find_json(fc_text text) {
    fc_text rest = text;
    bool is_array = take_mark(&rest, '[');
    if (!take_mark(&rest, '{') || !take_mark(&rest, '"'))
        return NULL;
    (void)fc_take_until(&rest, '"');
    if (!take_mark(&rest, ':'))
        return NULL;
    fc_text line = fc_take_until(&text, '\n');
    while (line.size > 0 && fc_is_space(line.data[line.size - 1]))
        line.size--;
    if (fc_text_holds(line, "\t"))
        return NULL;
    if (line.size <= 2 || (is_array && !take_mark(&text, '[')))
        return &JSON;
    bool has_other_lines = !take_mark(&text, '{') && text.size > 0;
    return is_array || has_other_lines || (text.size > 0 && line.data[line.size - 1] != '}')
               ? NULL
               : &JSON_LINES;
}

const fc_foreign *fc_find_foreign(fc_text start) {
    for (size_t i = 0; i < FC_COUNT(SIGNATURES); i++) {
        size_t offset = SIGNATURES[i].offset;
        if (offset > start.size ||
            !fc_text_starts_with(fc_text_after(start, offset), SIGNATURES[i].magic))
            continue;
        /* A zip archive has its first member's name from byte 30 on. */
        fc_text names = {start.data, FC_MIN(start.size, 64)};
        bool is_workbook =
            i == 0 && (fc_text_holds(names, "[Content_Types]") || fc_text_holds(names, "xl/") ||
                       fc_text_holds(names, "_rels/") || fc_text_holds(names, "docProps/"));
        return is_workbook ? &XLSX : &SIGNATURES[i].foreign;
    }
    if (fc_text_starts_with(start, fc_text_of("PARE")) &&
        memchr(start.data, 0, FC_MIN(start.size, 8)) != NULL)
        return &ENCRYPTED;
    return find_json(fc_text_without_mark(start));
}

fc_status fc_fail_foreign(const fc_foreign *foreign, fc_error *error) {
    if (foreign->columnar != FC_NOT_COLUMNAR)
        return fc_fail(
            error, FC_BAD_DATA,
            "the file is %s, where only CSV is read; give it without gzip or zstd around "
            "it and not among CSV files, or save it as CSV if it is a join's table",
            foreign->what);
    return fc_fail(error, FC_BAD_DATA, "the file is %s, and only CSV, gzip and zstd are read; %s",
                   foreign->what, foreign->how_to_read);
}
