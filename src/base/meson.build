core_sources += files(
  'arena.c',
  'buffer.c',
  'cpu.c',
  'digits.cc',
  'error.c',
  'farmhash.cc',
  'file.c',
  'hash.c',
  'stage.c',
  'text.c',
  'words.c',
)
