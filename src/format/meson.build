core_sources += files(
  'format.c',
  'manifest.c',
  'npy.c',
  'tensors.c',
)
