// Parquet and Arrow IPC, decoded by Arrow's libraries and handed over through the C data interface.
#include <arrow/api.h>
#include <arrow/c/bridge.h>
#include <arrow/io/file.h>
#include <arrow/ipc/reader.h>
#include <arrow/util/config.h>
#include <arrow/util/io_util.h>
#include <fcntl.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>

#include <map>
#include <mutex>

#include "arrow/parquet_columns.hh"

extern "C" {
#include "arrow/library.h"
}

using arrow::ArrayVector;

namespace {

template <typename Work>
fc_status reported(fc_error *error, Work work) {
    const Status status = caught(work);
    if (status.ok())
        return FC_OK;
    if (status.IsOutOfMemory())
        return fc_fail_memory(error);
    const int code = arrow::internal::ErrnoFromStatus(status);
    fc_error_set(error, code != 0 ? FC_SYSTEM : FC_BAD_DATA, "%s", status.message().c_str());
    error->system_code = code;
    return error->status;
}

// A column, or a member of a struct.
struct Place {
    shared_ptr<arrow::Field> field;
    std::vector<int> path;
};

void list_places(const arrow::FieldVector &fields, const std::string &prefix, std::vector<int> path,
                 std::vector<Place> &places) {
    for (path.push_back(0); path.back() < std::ssize(fields); path.back()++) {
        const auto &field = fields[static_cast<size_t>(path.back())];
        const std::string name = prefix + field->name();
        const bool is_struct = field->type()->id() == arrow::Type::STRUCT;
        places.push_back({is_struct ? arrow::field(name, arrow::struct_(arrow::FieldVector{}))
                                    : field->WithName(name),
                          path});
        if (is_struct)
            list_places(field->type()->fields(), name + ".", path, places);
    }
}

// The selected columns of some rows.
struct Batch {
    int64_t rows = 0;
    bool has_new_dictionaries = false;
    ArrayVector arrays;
    std::function<Status(Batch &)> decode; // if the arrays are yet to be made
    std::once_flag once;
    Status status;
};

} // namespace

struct fc_arrow_rows {
    shared_ptr<Batch> batch;
    int64_t first, count;
};

struct fc_arrow_file {
    virtual ~fc_arrow_file() = default;
    virtual Result<shared_ptr<arrow::Schema>> open() = 0;
    virtual Status start() = 0;
    // Gives null at the end, and adds the rows that it passes over to `row`.
    virtual Result<shared_ptr<Batch>> next_batch() = 0;

    Result<shared_ptr<arrow::io::ReadableFile>> open_descriptor() const {
        const int descriptor = fcntl(input.descriptor, F_DUPFD_CLOEXEC, 3);
        if (descriptor < 0)
            return arrow::internal::IOErrorFromErrno(errno, "");
        return arrow::io::ReadableFile::Open(descriptor, pool());
    }

    // Where the middle of `count` after `before` of `total` lies, in the input's measure.
    uint64_t middle(int64_t before, int64_t count, int64_t total) const {
        return static_cast<uint64_t>((2 * __int128_t{before} + count) * input.size /
                                     (2 * __int128_t{total}));
    }

    bool is_selected(uint64_t place) const {
        return place >= input.from && place < input.to;
    }

    fc_arrow_input input{};
    uint64_t reached = 0;      // in that measure
    std::vector<Place> places; // all, and then the selected ones
    shared_ptr<Batch> batch;
    int64_t taken = 0; // of the batch's rows
    int64_t row = 0;   // the next in the file
};

namespace {

// ---- Parquet ----

// Each of a row group's columns must be read in order. A thread passes over those that are busy,
// and reads for the batches before its own too. So even a file of one group keeps several threads
// at work.
struct RowGroup {
    struct Column {
        ColumnReader read;
        std::mutex mutex; // guards the rest
        int64_t next = 0;
        std::map<int64_t, shared_ptr<arrow::Array>> waiting; // by their first rows
        Status status;
    };

    ArrayResult take(Column &column, int64_t first) const {
        while (column.next <= first && column.status.ok()) {
            const int64_t count = std::min(batch_rows, rows - column.next);
            column.status =
                caught([&] { return column.read(count).Value(&column.waiting[column.next]); });
            column.next += column.status.ok() ? count : 0;
        }
        if (first >= column.next)
            return column.status;
        return std::move(column.waiting.extract(first).mapped());
    }

    Status decode(int64_t first, ArrayVector &arrays) {
        for (size_t i = 0; i < columns.size(); i++)
            if (const std::unique_lock lock(columns[i].mutex, std::try_to_lock); lock.owns_lock())
                arrays[i] = take(columns[i], first).ValueOr(nullptr);
        // A failure is met again here, so the one reported is the first column's.
        for (size_t i = 0; i < columns.size(); i++) {
            if (arrays[i] != nullptr)
                continue;
            const std::lock_guard lock(columns[i].mutex);
            ARROW_ASSIGN_OR_RAISE(arrays[i], take(columns[i], first));
        }
        return Status::OK();
    }

    shared_ptr<parquet::arrow::FileReader> file; // which the readers point into
    int64_t rows, batch_rows;
    std::vector<Column> columns;
};

// Arrow cannot read a null into a list of fixed size, so such a list is read as any other.
void loosen_lists(parquet::arrow::SchemaField &field) {
    for (auto &child : field.children)
        loosen_lists(child);
    if (field.field->type()->storage_id() == arrow::Type::FIXED_SIZE_LIST &&
        field.children.size() == 1)
        field.field = field.field->WithType(arrow::list(field.children[0].field));
}

void list_leaves(const parquet::arrow::SchemaField &field, std::vector<int> &leaves) {
    if (field.is_leaf())
        leaves.push_back(field.column_index);
    for (const auto &child : field.children)
        list_leaves(child, leaves);
}

class ParquetFile : public fc_arrow_file {
    static constexpr int64_t MOST_ROWS = 4096, BATCH_BYTES = 4 << 20, READ_BYTES = 64 << 10;

    Result<shared_ptr<arrow::Schema>> open() override {
        parquet::ReaderProperties reading(pool());
        reading.enable_buffered_stream(); // else it holds a whole row group
        reading.set_buffer_size(READ_BYTES);
        reading.set_page_checksum_verification(true);
        parquet::ArrowReaderProperties converting(false);
        converting.set_pre_buffer(false);
        converting.set_arrow_extensions_enabled(true);
        converting.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO); // for years past 2262
        ARROW_ASSIGN_OR_RAISE(auto bytes, open_descriptor());
        ARROW_ASSIGN_OR_RAISE(
            file_, parquet::arrow::FileReader::Make(
                       pool(), parquet::ParquetFileReader::Open(bytes, reading), converting));
        metadata_ = file_->parquet_reader()->metadata();
        for (int group = 0; group < metadata_->num_row_groups(); group++) {
            const int64_t rows = metadata_->RowGroup(group)->num_rows();
            if (rows < 0 || __builtin_add_overflow(total_, rows, &total_))
                return Status::Invalid("a row group has no valid count of rows");
        }
        shared_ptr<arrow::Schema> schema;
        ARROW_RETURN_NOT_OK(file_->GetSchema(&schema));
        return schema;
    }

    Status start() override {
        for (auto &field :
             const_cast<parquet::arrow::SchemaManifest &>(file_->manifest()).schema_fields)
            loosen_lists(field);
        for (const Place &place : places) {
            const auto *field = &file_->manifest().schema_fields.at(size_t(place.path[0]));
            for (const int member : std::span(place.path).subspan(1))
                field = &field->children.at(static_cast<size_t>(member));
            list_leaves(*field, leaves_.emplace_back());
        }
        double row_bytes = 1;
        for (int group = 0; group < metadata_->num_row_groups(); group++)
            row_bytes = std::max(row_bytes, bytes_of_a_row(*metadata_->RowGroup(group)));
        batch_rows_ = std::clamp<int64_t>(int64_t(BATCH_BYTES / row_bytes), 1, MOST_ROWS);
        file_->set_batch_size(batch_rows_);
        return Status::OK();
    }

    double bytes_of_a_row(const parquet::RowGroupMetaData &group) const {
        double bytes = 0;
        for (const auto &leaves : leaves_) {
            const auto chunk = group.ColumnChunk(leaves.at(0));
            bytes += double(chunk->total_uncompressed_size()) + 4 * double(chunk->num_values());
        }
        return bytes / double(std::max<int64_t>(group.num_rows(), 1));
    }

    Status open_group(int number, int64_t rows) {
        group_ = make_shared<RowGroup>(
            RowGroup{file_, rows, batch_rows_, std::vector<RowGroup::Column>(places.size())});
        const auto chunks = file_->parquet_reader()->RowGroup(number);
        for (size_t i = 0; i < places.size(); i++) {
            auto &read = group_->columns[i].read;
            if ((read = quick_reader(*chunks, leaves_[i][0], places[i].field->type())) != nullptr)
                continue;
            ARROW_ASSIGN_OR_RAISE(auto reader, file_->GetRecordBatchReader({number}, leaves_[i]));
            read = any_reader(std::move(reader), places[i].path.size());
        }
        return Status::OK();
    }

    Result<shared_ptr<Batch>> next_batch() override {
        for (; row == group_end_; next_group_++) {
            if (next_group_ == metadata_->num_row_groups())
                return nullptr;
            const int64_t rows = metadata_->RowGroup(next_group_)->num_rows();
            group_start_ = row;
            group_end_ = row + rows;
            if (rows > 0 && is_selected(middle(row, rows, total_)))
                ARROW_RETURN_NOT_OK(open_group(next_group_, rows));
            else
                row = group_end_;
        }
        auto made = make_shared<Batch>();
        made->rows = std::min(batch_rows_, group_end_ - row);
        reached = middle(row, made->rows, total_);
        made->has_new_dictionaries = row == group_start_;
        made->arrays.resize(places.size());
        made->decode = [group = group_, first = row - group_start_](Batch &self) {
            return group->decode(first, self.arrays);
        };
        return made;
    }

    shared_ptr<parquet::arrow::FileReader> file_;
    shared_ptr<parquet::FileMetaData> metadata_;
    std::vector<std::vector<int>> leaves_; // Parquet's columns, for each place
    int64_t total_ = 0, batch_rows_ = 0;
    shared_ptr<RowGroup> group_;
    int next_group_ = 0;
    int64_t group_start_ = 0, group_end_ = 0;
};

// ---- Arrow IPC ----

class IpcInput : public fc_arrow_file {
  protected:
    static arrow::ipc::IpcReadOptions reading(std::vector<int> fields) {
        auto options = arrow::ipc::IpcReadOptions::Defaults();
        options.memory_pool = pool();
        options.use_threads = false;
        options.included_fields = std::move(fields);
        return options;
    }

    // The fields that hold the places, whose paths then count only those.
    std::vector<int> narrow() {
        std::vector<int> fields;
        for (const Place &place : places)
            fields.push_back(place.path[0]);
        std::ranges::sort(fields);
        fields.erase(std::unique(fields.begin(), fields.end()), fields.end());
        for (Place &place : places)
            place.path[0] = int(std::ranges::lower_bound(fields, place.path[0]) - fields.begin());
        return fields;
    }

    Result<shared_ptr<Batch>> batch_of(const arrow::RecordBatch &read) const {
        ARROW_RETURN_NOT_OK(read.Validate());
        auto made = make_shared<Batch>();
        made->rows = read.num_rows();
        for (size_t i = 0; i < places.size(); i++) {
            ARROW_ASSIGN_OR_RAISE(auto array,
                                  arrow::FieldPath(places[i].path).GetFlattened(read, pool()));
            made->has_new_dictionaries |=
                batch == nullptr ||
                batch->arrays[i]->data()->dictionary != array->data()->dictionary;
            made->arrays.push_back(std::move(array));
        }
        return made;
    }
};

class IpcFile : public IpcInput {
    using Reader = arrow::ipc::RecordBatchFileReader;

    Result<shared_ptr<arrow::Schema>> open() override {
        ARROW_ASSIGN_OR_RAISE(bytes_, open_descriptor());
        ARROW_ASSIGN_OR_RAISE(reader_, Reader::Open(bytes_, reading({})));
        return reader_->schema();
    }

    Status start() override {
        const std::vector<int> fields = narrow();
        if (input.from < input.to && has_batch_before(input.from))
            ARROW_RETURN_NOT_OK(pass_over_batches(fields.empty() ? 0 : fields[0]));
        return Reader::Open(bytes_, reading(fields)).Value(&reader_);
    }

    // Only a batch knows its rows, so one field of those before a shard's is read.
    Status pass_over_batches(int field) {
        ARROW_ASSIGN_OR_RAISE(auto counter, Reader::Open(bytes_, reading({field})));
        for (; has_batch_before(input.from); next_++) {
            ARROW_ASSIGN_OR_RAISE(auto passed, counter->ReadRecordBatch(next_));
            row += passed->num_rows();
        }
        return Status::OK();
    }

    bool has_batch_before(uint64_t end) const {
        const int count = reader_->num_record_batches();
        return next_ < count && middle(next_, 1, count) < end;
    }

    Result<shared_ptr<Batch>> next_batch() override {
        if (input.from == input.to || !has_batch_before(input.to))
            return nullptr;
        reached = middle(next_, 1, reader_->num_record_batches());
        ARROW_ASSIGN_OR_RAISE(auto read, reader_->ReadRecordBatch(next_++));
        return batch_of(*read);
    }

    shared_ptr<arrow::io::RandomAccessFile> bytes_;
    shared_ptr<Reader> reader_;
    int next_ = 0;
};

// The columns to read are chosen after the schema is seen, but before a reader is opened. So the
// bytes of the schema are given twice.
class StreamBytes : public arrow::io::InputStream {
  public:
    explicit StreamBytes(const fc_arrow_input &input) : input_(input) {
    }

    void rewind() {
        is_keeping_ = false;
        position_ = 0;
    }

    Result<int64_t> Read(int64_t count, void *out) override {
        auto *bytes = static_cast<char *>(out);
        const auto wanted = static_cast<size_t>(count);
        size_t size = kept_.copy(bytes, wanted, std::min(position_, kept_.size()));
        size += input_.read(input_.context, bytes + size, wanted - size);
        if (is_keeping_)
            kept_.append(bytes, size);
        position_ += size;
        // Arrow takes an end between two batches for the stream's, even without its closing mark.
        if (size < wanted)
            return Status::Invalid("the stream ends before its writer closed it");
        return count;
    }

    Result<shared_ptr<arrow::Buffer>> Read(int64_t count) override {
        ARROW_ASSIGN_OR_RAISE(shared_ptr<arrow::Buffer> buffer,
                              arrow::AllocateBuffer(count, pool()));
        ARROW_RETURN_NOT_OK(Read(count, buffer->mutable_data()));
        return buffer;
    }

    Result<int64_t> Tell() const override {
        return static_cast<int64_t>(position_);
    }
    Status Close() override {
        return Status::OK();
    }
    bool closed() const override {
        return false;
    }

  private:
    fc_arrow_input input_;
    std::string kept_;
    bool is_keeping_ = true;
    size_t position_ = 0;
};

class IpcStream : public IpcInput {
    using Reader = arrow::ipc::RecordBatchStreamReader;

    Result<shared_ptr<arrow::Schema>> open() override {
        bytes_ = make_shared<StreamBytes>(input);
        ARROW_ASSIGN_OR_RAISE(reader_, Reader::Open(bytes_, reading({})));
        return reader_->schema();
    }

    Status start() override {
        bytes_->rewind();
        return Reader::Open(bytes_, reading(narrow())).Value(&reader_);
    }

    Result<shared_ptr<Batch>> next_batch() override {
        if (!is_selected(middle(0, 1, 1)))
            return nullptr;
        ARROW_ASSIGN_OR_RAISE(auto read, reader_->Next());
        if (read != nullptr)
            return batch_of(*read);
        if (char more = 0; input.read(input.context, &more, 1) > 0)
            return Status::Invalid("more follows the end of the stream");
        return nullptr;
    }

    shared_ptr<StreamBytes> bytes_;
    shared_ptr<Reader> reader_;
};

// ---- The table's functions ----

Status hand_over(const arrow::FieldVector &fields, int64_t rows, ArrayVector arrays,
                 ArrowSchema *schema, ArrowArray *batch) {
    return arrow::ExportRecordBatch(
        *arrow::RecordBatch::Make(arrow::schema(fields), rows, std::move(arrays)), batch, schema);
}

fc_status open_file(const fc_arrow_input *input, fc_arrow_file **file, ArrowSchema *schema,
                    ArrowArray *batch, fc_error *error) {
    return reported(error, [&]() -> Status {
        if (input->kind == FC_PARQUET_FILE)
            *file = new ParquetFile;
        else if (input->kind == FC_ARROW_FILE)
            *file = new IpcFile;
        else
            *file = new IpcStream;
        (*file)->input = *input;
        ARROW_ASSIGN_OR_RAISE(auto whole, (*file)->open());
        list_places(whole->fields(), "", {}, (*file)->places);
        arrow::FieldVector fields;
        ArrayVector arrays;
        for (const Place &place : (*file)->places) {
            fields.push_back(place.field);
            ARROW_ASSIGN_OR_RAISE(arrays.emplace_back(),
                                  arrow::MakeArrayOfNull(place.field->type(), 0, pool()));
        }
        return hand_over(fields, 0, arrays, schema, batch);
    });
}

fc_status select_columns(fc_arrow_file *file, const uint32_t *positions, size_t count,
                         fc_error *error) {
    return reported(error, [&] {
        std::vector<Place> selected;
        for (const uint32_t position : std::span(positions, count))
            selected.push_back(file->places[position]);
        file->places = std::move(selected);
        return file->start();
    });
}

fc_status next_slice(fc_arrow_file *file, size_t most_rows, fc_arrow_slice *slice,
                     fc_error *error) {
    *slice = {};
    return reported(error, [&]() -> Status {
        for (; file->batch == nullptr || file->taken == file->batch->rows; file->taken = 0) {
            ARROW_ASSIGN_OR_RAISE(file->batch, file->next_batch());
            if (file->batch == nullptr)
                return Status::OK();
            slice->has_new_dictionaries |= file->batch->has_new_dictionaries;
        }
        const auto [from, to] = std::pair(file->input.from, file->input.to);
        slice->done = double(std::clamp(file->reached, from, to) - from) / double(to - from);
        slice->first = static_cast<uint64_t>(file->row);
        slice->count = std::min(most_rows, static_cast<size_t>(file->batch->rows - file->taken));
        slice->rows = new fc_arrow_rows{file->batch, file->taken, int64_t(slice->count)};
        file->taken += slice->rows->count;
        file->row += slice->rows->count;
        return Status::OK();
    });
}

fc_status decode_rows(fc_arrow_rows *rows, ArrowSchema *schema, ArrowArray *out, fc_error *error) {
    return reported(error, [&]() -> Status {
        Batch &batch = *rows->batch;
        std::call_once(batch.once, [&] {
            if (batch.decode != nullptr)
                batch.status = std::exchange(batch.decode, nullptr)(batch);
        });
        ARROW_RETURN_NOT_OK(batch.status);
        arrow::FieldVector fields;
        ArrayVector arrays;
        for (const auto &array : batch.arrays) {
            fields.push_back(arrow::field("", array->type()));
            arrays.push_back(array->Slice(rows->first, rows->count));
        }
        return hand_over(fields, rows->count, std::move(arrays), schema, out);
    });
}

constexpr fc_arrow_reading READING = {ARROW_VERSION_STRING,
                                      open_file,
                                      select_columns,
                                      next_slice,
                                      decode_rows,
                                      [](fc_arrow_rows *rows) { delete rows; },
                                      [](fc_arrow_file *file) { delete file; }};

} // namespace

const fc_arrow_reading *const FC_ARROW_READING = &READING;
