// For read.cc: one column of a row group as Arrow arrays, a batch at a time. libparquet decodes the
// pages. For the usual types, its values are taken directly, which is quicker than its Arrow layer.
#pragma once

#include <arrow/api.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>
#include <parquet/level_comparison.h>

#include "arrow/common.hh"

using ArrayResult = Result<shared_ptr<arrow::Array>>;
using ColumnReader = std::function<ArrayResult(int64_t rows)>;

// Which of a batch's rows have a value, in a column without lists.
struct Levels {
    explicit Levels(const parquet::ColumnReader &reader)
        : present(reader.descr()->max_definition_level()) {
    }

    void start(int64_t rows) {
        each.assign(static_cast<size_t>(rows), 0);
        done = found = 0;
    }

    int16_t *next() {
        return each.data() + done;
    }

    Status advance(int64_t rows, int64_t values) {
        int32_t counted = 0;
        for (const int16_t level : std::span(next(), static_cast<size_t>(rows)))
            counted += level == present;
        done += rows;
        found += values;
        return rows > 0 && counted == values
                   ? Status::OK()
                   : Status::Invalid("a column has fewer values than rows");
    }

    // Moves each value to its row. A null gets the one before, which may be that at -1.
    template <typename Value>
    void spread(Value *values) const {
        const int16_t *levels = each.data();
        const int16_t full = present;
        for (int64_t row = done - 1, value = found - 1; row > value; row--) {
            values[row] = values[value];
            value -= levels[row] == full;
        }
    }

    shared_ptr<arrow::Buffer> validity() const {
        if (found == done)
            return nullptr;
        std::vector<uint64_t> bits((each.size() + 63) / 64);
        for (int64_t row = 0; row < done; row += 64)
            bits.data()[row / 64] = parquet::internal::GreaterThanBitmap(
                each.data() + row, std::min<int64_t>(done - row, 64), int16_t(present - 1));
        return arrow::Buffer::FromVector(std::move(bits));
    }

    int16_t present; // the level of a value that is not null
    std::vector<int16_t> each;
    int64_t done = 0, found = 0; // rows, and values
};

// Copies the texts, and notes where each ends.
inline Status append_texts(std::span<const parquet::ByteArray> texts, arrow::BufferBuilder &bytes,
                           int64_t *ends) {
    int64_t end = bytes.length();
    for (const auto &text : texts)
        *ends++ = end += text.len;
    ARROW_RETURN_NOT_OK(bytes.Reserve(end - bytes.length() + 1));
    for (const auto &text : texts)
        if (text.len > 0)
            bytes.UnsafeAppend(text.ptr, text.len);
    return Status::OK();
}

inline ArrayResult array_of(std::vector<int64_t> offsets, arrow::BufferBuilder &bytes) {
    const int64_t count = std::ssize(offsets) - 1;
    ARROW_ASSIGN_OR_RAISE(auto data, bytes.Finish(false));
    return make_shared<arrow::LargeBinaryArray>(
        count, arrow::Buffer::FromVector(std::move(offsets)), data);
}

// Arrow's own reader of strings would hash a dictionary's words into a table, and copy all of that
// into every batch. This one takes the indices as they stand, and shares one dictionary. It gives
// a null as an empty text, which means the same.
class TextReader {
  public:
    explicit TextReader(const shared_ptr<parquet::ColumnReader> &reader)
        : reader_(std::static_pointer_cast<parquet::ByteArrayReader>(reader)), levels_(*reader) {
    }

    ArrayResult operator()(int64_t rows) {
        levels_.start(rows);
        indices_.resize(levels_.each.size() + 1);
        while (levels_.done < rows && has_coded_page())
            ARROW_RETURN_NOT_OK(read_indices(rows));
        return levels_.done == rows ? coded_array(rows) : plain_array(rows);
    }

  private:
    // A writer goes over to plain pages once its dictionary is full. Only a throw tells of that.
    bool has_coded_page() {
        if (is_plain_ || !reader_->HasNext())
            return false;
        try {
            int64_t none = 0;
            reader_->ReadBatchWithDictionary(0, levels_.next(), nullptr, indices_.data(), &none,
                                             &words_, &word_count_);
        } catch (const parquet::ParquetException &) {
            is_plain_ = true;
        }
        return !is_plain_;
    }

    Status read_indices(int64_t rows) {
        int64_t values = 0;
        const int64_t read = reader_->ReadBatchWithDictionary(
            rows - levels_.done, levels_.next(), nullptr, indices_.data() + levels_.found, &values,
            nullptr, nullptr);
        ARROW_RETURN_NOT_OK(levels_.advance(read, values));
        uint32_t highest = 0;
        for (int64_t i = levels_.found - values; i < levels_.found; i++)
            highest = std::max(highest, static_cast<uint32_t>(indices_.data()[i]));
        return values == 0 || highest < static_cast<uint32_t>(word_count_)
                   ? Status::OK()
                   : Status::Invalid("an index is outside its dictionary");
    }

    // The dictionary's first word is the empty one.
    ArrayResult coded_array(int64_t rows) {
        if (dictionary_ == nullptr) {
            const std::span words(words_, static_cast<size_t>(word_count_));
            std::vector<int64_t> offsets(words.size() + 2);
            arrow::BufferBuilder bytes(pool());
            ARROW_RETURN_NOT_OK(append_texts(words, bytes, offsets.data() + 2));
            ARROW_ASSIGN_OR_RAISE(dictionary_, array_of(std::move(offsets), bytes));
        }
        ARROW_ASSIGN_OR_RAISE(shared_ptr<arrow::Buffer> indices,
                              arrow::AllocateBuffer(rows * 4, pool()));
        const int32_t *next = indices_.data();
        int32_t *index = indices->mutable_data_as<int32_t>();
        if (levels_.found == rows)
            std::transform(next, next + rows, index, [](int32_t at) { return at + 1; });
        else
            for (const int16_t present = levels_.present; const int16_t level : levels_.each) {
                *index++ = (*next + 1) * (level == present);
                next += level == present;
            }
        return make_shared<arrow::DictionaryArray>(
            arrow::dictionary(arrow::int32(), dictionary_->type()),
            make_shared<arrow::Int32Array>(rows, indices), dictionary_);
    }

    // A page's values are copied before the next is read, since they point into it.
    ArrayResult plain_array(int64_t rows) {
        std::vector<parquet::ByteArray> values(levels_.each.size());
        for (int64_t i = 0; i < levels_.found; i++)
            values.data()[i] = words_[indices_.data()[i]];
        std::vector<int64_t> offsets(levels_.each.size() + 1);
        arrow::BufferBuilder bytes(pool());
        for (int64_t count = levels_.found;;) {
            ARROW_RETURN_NOT_OK(append_texts({values.data(), size_t(count)}, bytes,
                                             offsets.data() + 1 + levels_.found - count));
            if (levels_.done == rows)
                break;
            const int64_t read = reader_->ReadBatch(rows - levels_.done, levels_.next(), nullptr,
                                                    values.data(), &count);
            ARROW_RETURN_NOT_OK(levels_.advance(read, count));
        }
        levels_.spread(offsets.data() + 1);
        return array_of(std::move(offsets), bytes);
    }

    shared_ptr<parquet::ByteArrayReader> reader_;
    bool is_plain_ = false;
    const parquet::ByteArray *words_ = nullptr;
    int32_t word_count_ = 0;
    shared_ptr<arrow::Array> dictionary_;

    // The batch in the making.
    Levels levels_;
    std::vector<int32_t> indices_;
};

template <typename Physical>
ColumnReader number_reader(const shared_ptr<parquet::ColumnReader> &any,
                           shared_ptr<arrow::DataType> type) {
    using Number = typename Physical::c_type;
    return [reader = std::static_pointer_cast<parquet::TypedColumnReader<Physical>>(any),
            type = std::move(type), levels = Levels(*any)](int64_t rows) mutable -> ArrayResult {
        ARROW_ASSIGN_OR_RAISE(shared_ptr<arrow::Buffer> buffer,
                              arrow::AllocateBuffer((rows + 1) * int64_t{sizeof(Number)}, pool()));
        Number *numbers = buffer->mutable_data_as<Number>() + 1;
        numbers[-1] = 0;
        for (levels.start(rows); levels.done < rows;) {
            int64_t values = 0;
            const int64_t read = reader->ReadBatch(rows - levels.done, levels.next(), nullptr,
                                                   numbers + levels.found, &values);
            ARROW_RETURN_NOT_OK(levels.advance(read, values));
        }
        levels.spread(numbers);
        return arrow::MakeArray(arrow::ArrayData::Make(
            type, rows, {levels.validity(), arrow::SliceBuffer(buffer, sizeof(Number))},
            rows - levels.found));
    };
}

// The reader gives the one column, within the structs that it is a member of.
inline ColumnReader any_reader(shared_ptr<arrow::RecordBatchReader> reader, size_t depth) {
    return [reader = std::move(reader), depth](int64_t rows) -> ArrayResult {
        ARROW_ASSIGN_OR_RAISE(auto batch, reader->Next());
        if (batch == nullptr || batch->num_rows() != rows)
            return Status::Invalid("a column has fewer values than rows");
        ARROW_RETURN_NOT_OK(batch->Validate());
        return arrow::FieldPath(std::vector<int>(depth)).GetFlattened(*batch, pool());
    };
}

inline bool holds_text(const arrow::DataType &type) {
    if (type.id() == arrow::Type::DICTIONARY)
        return holds_text(*static_cast<const arrow::DictionaryType &>(type).value_type());
    return arrow::is_base_binary_like(type.id()) || arrow::is_binary_view_like(type.id());
}

// Null unless the column is of a usual type, whose values need no conversion.
inline ColumnReader quick_reader(parquet::RowGroupReader &group, int leaf,
                                 const shared_ptr<arrow::DataType> &type) {
    using parquet::Type;
    const Type::type stored = group.metadata()->schema()->Column(leaf)->physical_type();
    if (stored == Type::BYTE_ARRAY && holds_text(*type))
        return TextReader(group.Column(leaf));
    if (stored == Type::INT32 && type->id() == arrow::Type::INT32)
        return number_reader<parquet::Int32Type>(group.Column(leaf), type);
    if (stored == Type::INT64 && type->id() == arrow::Type::INT64)
        return number_reader<parquet::Int64Type>(group.Column(leaf), type);
    if (stored == Type::FLOAT && type->id() == arrow::Type::FLOAT)
        return number_reader<parquet::FloatType>(group.Column(leaf), type);
    if (stored == Type::DOUBLE && type->id() == arrow::Type::DOUBLE)
        return number_reader<parquet::DoubleType>(group.Column(leaf), type);
    return nullptr;
}
