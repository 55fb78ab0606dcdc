core_sources += files(
  'dense.c',
  'entries.c',
  'ids.c',
  'output.c',
  'ragged.c',
  'sequence.c',
  'sparse.c',
)
