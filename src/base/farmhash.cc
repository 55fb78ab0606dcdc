// FarmHash's header is C++; this gives C a way in.
#include <cstddef>
#include <cstdint>
#include <farmhash.h>

extern "C" std::uint64_t fc_farmhash(const char *data, std::size_t size) {
    return util::Fingerprint64(data, size);
}
