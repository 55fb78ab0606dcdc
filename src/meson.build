# A folder includes only from those above it, and the tools from no tool but `common`.
layers = {
  'base': ['arena.c', 'buffer.c', 'cpu.c', 'digits.cc', 'error.c', 'farmhash.cc', 'file.c',
    'hash.c', 'hash_avx2.c', 'names.c', 'normal.c', 'quota.c', 'text.c', 'threads.c', 'words.c'],
  'tensor': ['batch.c', 'cast.c', 'dtype.c', 'npy.c', 'shape.c', 'value.c'],
  'json': ['diagnostics.c', 'document.c', 'groups.c', 'members.c', 'object.c', 'print.c',
    'writer.c'],
  'stats': ['blocks.c', 'counts.c', 'moments.c', 'quantiles.c', 'ranking.c', 'sketch.c'],
  'model/node': ['facts.c', 'learner.c'],
  'model/field': ['declare.c', 'evaluate.c', 'items.c', 'parse.c', 'short_integers.c', 'state.c',
    'time.c', 'time_format.c', 'unreachable.c'],
  'model/expr': ['bind.c', 'evaluate.c', 'functions.c', 'log1p.c', 'parser.c'],
  'model/column': ['bucketized.c', 'bucketized_fit.c', 'categorical.c', 'column.c', 'crossed.c',
    'embedding.c', 'embedding_table.c', 'hash_bucket.c', 'identity.c', 'indicator.c', 'numeric.c',
    'numeric_fit.c', 'vocabulary.c', 'vocabulary_fit.c', 'vocabulary_words.c', 'weighted.c'],
  'model/output': ['dense.c', 'entries.c', 'ids.c', 'output.c', 'ragged.c', 'sequence.c',
    'sparse.c'],
  'model': ['compile.c', 'evaluate.c', 'features.c', 'input.c', 'model.c', 'program.c',
    'resolver.c'],
  'source': ['inputs.c'],
  'source/csv': ['csv.c', 'grammar.c', 'header.c', 'input.c', 'order.c', 'reader.c', 'scan.c',
    'shard.c', 'stream.c', 'table.c', 'titles.c', 'unpack.c'],
  'sink/stage': ['listing.c', 'place.c', 'stage.c', 'swap.c'],
  'sink': ['archive.c', 'csv.c', 'example.c', 'folder.c', 'format.c', 'jsonl.c', 'libsvm.c',
    'manifest.c', 'npy.c', 'npz.c', 'pack.c', 'raw.c', 'record.c', 'safetensors.c', 'slots.c',
    'stream.c', 'tensors.c', 'tfrecord.c', 'tfrecord_fields.c', 'zip.c'],
  'run': ['engine.c', 'load.c', 'rejects.c', 'transform.c', 'turns.c', 'worker.c'],
  'run/fit': ['coverage.c', 'fit.c', 'folder.c', 'job.c', 'rewrite.c', 'state.c'],
  'tool/common': ['decimal.c', 'draft.c', 'grid.c', 'layout.c'],
  'tool/check': ['check.c', 'collisions.c', 'compare.c', 'data.c', 'meaning.c', 'report.c',
    'warnings.c'],
  'tool/describe': ['json.c', 'parse_spec.c', 'text.c'],
  'tool/explain': ['explain.c', 'find.c', 'outputs.c', 'values.c'],
  'tool/init': ['guess.c', 'init.c', 'layout.c', 'reading.c', 'sample.c'],
  'tool/import': ['classes.c', 'features.c', 'import.c'],
  'tool/inspect': ['cursor.c', 'inspect.c', 'print.c', 'safetensors.c', 'stats.c', 'store.c',
    'verify.c', 'view.c'],
  'cli': ['check.c', 'command.c', 'describe.c', 'explain.c', 'fit.c', 'help.c', 'import.c',
    'init.c', 'inspect.c', 'job.c', 'main.c', 'progress.c', 'request.c', 'run.c', 'settings.c',
    'signals.c', 'split.c', 'summary.c'],
}

core_sources = []
cli_sources = []
foreach folder, names : layers
  foreach name : names
    if folder == 'cli'
      cli_sources += files(folder / name)
    else
      core_sources += files(folder / name)
    endif
  endforeach
endforeach

configure_file(
  output: 'version.h',
  configuration: {'FEATCOL_VERSION': '"' + meson.project_version() + '"'},
)

core_library = static_library('featcol', core_sources, dependencies: libraries)
core = declare_dependency(
  link_with: core_library,
  dependencies: libraries,
  include_directories: include_directories('.'),
)
