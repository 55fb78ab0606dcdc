// What reading and writing share.
#pragma once

#include <arrow/memory_pool.h>
#include <arrow/result.h>
#include <arrow/util/io_util.h>
#include <parquet/exception.h>

using arrow::Result;
using arrow::Status;
using std::make_shared;
using std::shared_ptr;

// Arrow's default allocator doubles the peak, and is no quicker here. And only a damaged size asks
// for more than the machine has.
struct Pool : arrow::ProxyMemoryPool {
    Pool() : ProxyMemoryPool(arrow::system_memory_pool()) {
    }

    Status Allocate(int64_t size, int64_t alignment, uint8_t **out) override {
        return size <= most ? ProxyMemoryPool::Allocate(size, alignment, out)
                            : Status::Invalid("a part of it claims ", size, " bytes");
    }

    int64_t most = std::max<int64_t>(arrow::internal::GetTotalMemoryBytes(), INT32_MAX);
};

inline arrow::MemoryPool *pool() {
    static auto *const only = new Pool;
    return only;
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
