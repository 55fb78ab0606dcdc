libraries += [dependency('libisal'), dependency('libzip')]

core_sources += files(
  'archive.c',
  'csv.c',
  'example.c',
  'folder.c',
  'format.c',
  'jsonl.c',
  'libsvm.c',
  'manifest.c',
  'npy.c',
  'npz.c',
  'pack.c',
  'raw.c',
  'safetensors.c',
  'slots.c',
  'stream.c',
  'tensors.c',
  'tfrecord.c',
  'tfrecord_fields.c',
  'zip.c',
)
