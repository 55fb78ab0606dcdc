// Parquet and Arrow IPC, encoded by Arrow's libraries.
#include <arrow/api.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/writer.h>
#include <arrow/util/base64.h>
#include <arrow/util/bitmap_builders.h>
#include <parquet/arrow/writer.h>

#include <numeric>

#include "arrow/common.hh"

extern "C" {
#include "arrow/library.h"
#include "tensor/dtype.h"
}

using Data = shared_ptr<arrow::ArrayData>;

namespace {

const char MANIFEST_KEY[] = "featcol";
// Enough for one-hots and small ids. Hashed ids soon outgrow it, and are then written as they are.
constexpr int64_t DICTIONARY_BYTES = 64 << 10;

shared_ptr<arrow::DataType> type_of(int dtype) {
    static_assert(FC_DTYPE_COUNT == 9, "they are listed in their order");
    return arrow::DataTypeVector{
        arrow::float16(), arrow::float32(), arrow::float64(), arrow::int8(),   arrow::int16(),
        arrow::int32(),   arrow::int64(),   arrow::uint8(),   arrow::boolean()}[size_t(dtype)];
}

// A list's or a text's first two buffers: no nulls, and the offsets.
arrow::BufferVector offsets_of(const fc_arrow_column &column, size_t rows) {
    std::vector<uint32_t> offsets(rows + 1);
    std::partial_sum(column.lengths, column.lengths + rows, offsets.begin() + 1);
    arrow::BufferVector buffers(2);
    buffers[1] = arrow::Buffer::FromVector(std::move(offsets));
    return buffers;
}

Data nested(const Data &items, std::span<const int64_t> dims) {
    if (dims.empty())
        return items;
    const Data inner = nested(items, dims.subspan(1));
    return arrow::ArrayData::Make(arrow::fixed_size_list(inner->type, int(dims[0])),
                                  inner->length / dims[0], {nullptr}, {inner});
}

// It borrows the column's values.
Result<Data> data_of(const fc_arrow_column &column, size_t rows) {
    const std::span bytes(static_cast<const uint8_t *>(column.values),
                          column.count * fc_dtype_size(fc_dtype(column.dtype)));
    auto values = arrow::Buffer::Wrap(bytes.data(), bytes.size());
    if (column.layout == fc_arrow_column::FC_ARROW_TEXT ||
        column.layout == fc_arrow_column::FC_ARROW_BYTES) {
        arrow::BufferVector buffers = offsets_of(column, rows);
        buffers.push_back(values);
        return arrow::ArrayData::Make(
            column.layout == fc_arrow_column::FC_ARROW_TEXT ? arrow::utf8() : arrow::binary(),
            int64_t(rows), std::move(buffers));
    }
    if (column.dtype == FC_BOOL) {
        ARROW_ASSIGN_OR_RAISE(values, arrow::internal::BytesToBits(bytes, pool()));
    }
    const Data items =
        arrow::ArrayData::Make(type_of(column.dtype), int64_t(column.count), {nullptr, values});
    if (column.layout == fc_arrow_column::FC_ARROW_LIST)
        return arrow::ArrayData::Make(arrow::list(items->type), int64_t(rows),
                                      offsets_of(column, rows), {items});
    return nested(items, {column.dims, size_t(column.rank)});
}

struct Bytes : arrow::io::OutputStream {
    explicit Bytes(const fc_arrow_output &to) : output(to) {
    }

    Status Write(const void *bytes, int64_t size) override {
        position += size;
        return !is_abandoned && failure.status == FC_OK &&
                       output.write(output.context, bytes, size_t(size), &failure) == FC_OK
                   ? Status::OK()
                   : Status::IOError("");
    }

    Result<int64_t> Tell() const override {
        return position;
    }
    Status Close() override {
        return Status::OK();
    }
    bool closed() const override {
        return is_abandoned;
    }

    fc_error failure{};
    bool is_abandoned = false;
    fc_arrow_output output;
    int64_t position = 0;
};

} // namespace

struct fc_arrow_writer {
    Result<shared_ptr<arrow::RecordBatch>> batch_of(size_t rows) const {
        arrow::FieldVector fields;
        std::vector<Data> columns;
        for (const fc_arrow_column &column : std::span(output.columns, output.column_count)) {
            ARROW_ASSIGN_OR_RAISE(columns.emplace_back(), data_of(column, rows));
            fields.push_back(arrow::field(column.name, columns.back()->type));
        }
        return arrow::RecordBatch::Make(arrow::schema(fields, metadata), int64_t(rows), columns);
    }

    Status start(const shared_ptr<arrow::Schema> &schema) {
        if (parquet != nullptr || ipc != nullptr)
            return Status::OK();
        if (output.kind == FC_ARROW_STREAM)
            return arrow::ipc::MakeStreamWriter(&bytes, schema).Value(&ipc);
        if (output.kind == FC_ARROW_FILE)
            return arrow::ipc::MakeFileWriter(&bytes, schema,
                                              arrow::ipc::IpcWriteOptions::Defaults(), metadata)
                .Value(&ipc);
        return parquet::arrow::FileWriter::Open(*schema, pool(), {&bytes, [](Bytes *) {}},
                                                parquet::WriterProperties::Builder()
                                                    .memory_pool(pool())
                                                    ->compression(arrow::Compression::SNAPPY)
                                                    ->enable_page_checksum()
                                                    ->dictionary_pagesize_limit(DICTIONARY_BYTES)
                                                    ->build())
            .Value(&parquet);
    }

    Status write(size_t rows) {
        ARROW_ASSIGN_OR_RAISE(auto batch, batch_of(rows));
        ARROW_RETURN_NOT_OK(start(batch->schema()));
        if (ipc != nullptr)
            return ipc->WriteRecordBatch(*batch);
        ARROW_RETURN_NOT_OK(parquet->NewRowGroup());
        for (const auto &column : batch->columns())
            ARROW_RETURN_NOT_OK(parquet->WriteColumnChunk(*column));
        return Status::OK();
    }

    // The manifest is known only now. A file's footer has room for it, in the schema that readers
    // take from there. A stream has it on a last batch without rows.
    Status finish(const char *manifest) {
        ARROW_ASSIGN_OR_RAISE(auto empty, batch_of(0));
        ARROW_RETURN_NOT_OK(start(empty->schema()));
        metadata->Append(MANIFEST_KEY, manifest);
        if (output.kind == FC_ARROW_STREAM)
            ARROW_RETURN_NOT_OK(ipc->WriteRecordBatch(*empty, metadata));
        if (ipc != nullptr)
            return ipc->Close();
        ARROW_ASSIGN_OR_RAISE(auto schema, arrow::ipc::SerializeSchema(*empty->schema()));
        metadata->Append("ARROW:schema", arrow::util::base64_encode(std::string_view(*schema)));
        ARROW_RETURN_NOT_OK(parquet->AddKeyValueMetadata(metadata));
        return parquet->Close();
    }

    fc_arrow_output output;
    Bytes bytes{output};
    shared_ptr<arrow::KeyValueMetadata> metadata = make_shared<arrow::KeyValueMetadata>();
    std::unique_ptr<parquet::arrow::FileWriter> parquet;
    shared_ptr<arrow::ipc::RecordBatchWriter> ipc;
};

namespace {

template <typename Work>
fc_status reported(fc_arrow_writer *writer, fc_error *error, Work work) {
    const Status status = caught(work);
    if (writer->bytes.failure.status != FC_OK)
        return (*error = writer->bytes.failure).status;
    if (status.IsOutOfMemory())
        return fc_fail_memory(error);
    return status.ok() ? FC_OK
                       : fc_fail(error, FC_SYSTEM, "Arrow cannot write the result: %s",
                                 status.message().c_str());
}

constexpr fc_arrow_writing WRITING = {
    [](const fc_arrow_output *output) {
        return caught([&] { return Result<fc_arrow_writer *>(new fc_arrow_writer{*output}); })
            .ValueOr(nullptr);
    },
    [](fc_arrow_writer *writer, size_t rows, fc_error *error) {
        return reported(writer, error, [&] { return writer->write(rows); });
    },
    [](fc_arrow_writer *writer, const char *manifest, fc_error *error) {
        return reported(writer, error, [&] { return writer->finish(manifest); });
    },
    [](fc_arrow_writer *writer) {
        writer->bytes.is_abandoned = true;
        delete writer;
    }};

} // namespace

const fc_arrow_writing *const FC_ARROW_WRITING = &WRITING;
