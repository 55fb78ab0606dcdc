core_sources += files(
  'batch.c',
  'cast.c',
  'dtype.c',
  'npy.c',
  'shape.c',
  'value.c',
)
