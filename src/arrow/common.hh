// What reading and writing share.
#pragma once

#include <arrow/memory_pool.h>
#include <arrow/result.h>
#include <parquet/exception.h>

using arrow::Result;
using arrow::Status;
using std::make_shared;
using std::shared_ptr;

// Arrow's default allocator doubles the peak, and is no quicker here.
inline arrow::MemoryPool *pool() {
    return arrow::system_memory_pool();
}

// libparquet throws where libarrow returns a status.
template <typename Work>
auto caught(Work work) noexcept -> decltype(work()) {
    try {
        return work();
    } catch (const std::bad_alloc &) {
        return Status::OutOfMemory("");
    } catch (const parquet::ParquetStatusException &failure) {
        return failure.status();
    } catch (const std::exception &failure) {
        return Status::Invalid(failure.what());
    }
}
