"""The hashes behind the ids, from their makers' libraries or as given in docs/tensorflow.md."""

import ctypes
import itertools

MASK = 2**64 - 1


def library_hash(library, symbol):
    function = ctypes.CDLL(library)[symbol]
    function.argtypes, function.restype = [ctypes.c_char_p, ctypes.c_size_t], ctypes.c_uint64

    def hash_text(value, *seed):
        data = value if isinstance(value, bytes) else str(value).encode()
        return function(data, len(data), *map(ctypes.c_uint64, seed))

    return hash_text


fingerprint = library_hash(
    "libfarmhash.so.0", "_ZN4util13Fingerprint64EPKcm"
)  # util::Fingerprint64
xxh3 = library_hash("libxxhash.so.0", "XXH3_64bits")
seeded_xxh3 = library_hash("libxxhash.so.0", "XXH3_64bits_withSeed")


def fingerprint_cat(a, b):
    def mix(value):
        value = value * 0xC6A4A7935BD1E995 & MASK
        return value ^ value >> 47

    m = 0xC6A4A7935BD1E995
    return mix(mix(a ^ m ^ (mix(b & MASK) * m & MASK)))


def cross(keys, size, hash_key=0xDECAFCAFFE):
    """The ids of one row, from the list of words or integers of each key."""
    ids = []
    for combination in itertools.product(*keys):
        state = hash_key
        for value in combination:
            state = fingerprint_cat(state, fingerprint(value) if isinstance(value, str) else value)
        ids.append(state % size)
    return ids
