core_sources += files(
  'format.c',
  'manifest.c',
  'npy.c',
  'slots.c',
  'tensors.c',
)
