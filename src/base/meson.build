core_sources += files(
  'arena.c',
  'buffer.c',
  'cpu.c',
  'digits.cc',
  'error.c',
  'farmhash.cc',
  'file.c',
  'hash.c',
  'hash_avx2.c',
  'stage.c',
  'text.c',
  'words.c',
)
