libraries += [dependency('libisal'), dependency('libzip')]
if cc.has_header('xxh_x86dispatch.h') and cc.has_function(
  'XXH3_64bits_update_dispatch',
  dependencies: dependency('libxxhash'),
)
  libraries += declare_dependency(compile_args: '-DFC_HAS_XXH_DISPATCH')
endif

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
  'record.c',
  'safetensors.c',
  'slots.c',
  'stream.c',
  'tensors.c',
  'tfrecord.c',
  'tfrecord_fields.c',
  'zip.c',
)
