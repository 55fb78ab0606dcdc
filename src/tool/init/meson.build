core_sources += files(
  'draft.c',
  'guess.c',
  'init.c',
  'layout.c',
  'reading.c',
  'sample.c',
)
