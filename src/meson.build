# A folder includes only from those above it, and the tools from no tool but `common`.
layers = {
  'public': [],
  'base': ['arena.c', 'buffer.c', 'cpu.c', 'digits.cc', 'error.c', 'farmhash.cc', 'figures.c',
    'file.c', 'hash.c', 'hash_avx2.c', 'hash_avx512.c', 'listing.c', 'names.c', 'normal.c',
    'quota.c', 'text.c', 'threads.c', 'words.c'],
  'tensor': ['batch.c', 'cast.c', 'dictionary.c', 'dtype.c', 'npy.c', 'shape.c', 'typed.c',
    'value.c'],
  'arrow': ['absent.c'],
  'json': ['diagnostics.c', 'document.c', 'groups.c', 'members.c', 'object.c', 'print.c',
    'writer.c'],
  'stats': ['bins.c', 'blocks.c', 'counts.c', 'id_counts.c', 'key_counts.c', 'moments.c',
    'quantiles.c', 'ranking.c', 'sketch.c', 'sums.c'],
  'model/node': ['facts.c', 'learner.c'],
  'model/join': ['declare.c', 'evaluate.c', 'side_table.c'],
  'model/field': ['by_value.c', 'coded.c', 'convert.c', 'decimals_avx2.c', 'decimals_avx512.c',
    'declare.c', 'evaluate.c', 'items.c', 'joined.c', 'literal.c', 'parse.c', 'printed.c',
    'short_decimals.c', 'short_integers.c', 'signs.c', 'state.c', 'time.c', 'time_format.c',
    'typed.c', 'unreachable.c', 'usual.c'],
  'model/expr': ['bind.c', 'evaluate.c', 'functions.c', 'log1p.c', 'parser.c', 'times.c'],
  'model/column': ['bucketized.c', 'bucketized_fit.c', 'categorical.c', 'column.c', 'crossed.c',
    'embedding.c', 'embedding_table.c', 'encoding.c', 'encoding_file.c', 'encoding_fit.c',
    'hash_bucket.c', 'identity.c', 'indicator.c', 'numeric.c', 'numeric_fit.c', 'vocabulary.c',
    'vocabulary_fit.c', 'vocabulary_words.c', 'weighted.c'],
  'model/output': ['dense.c', 'entries.c', 'ids.c', 'output.c', 'ragged.c', 'sequence.c',
    'sparse.c'],
  'model': ['absent.c', 'choice.c', 'compile.c', 'evaluate.c', 'features.c', 'input.c', 'joins.c',
    'memo.c', 'model.c', 'program.c', 'resolver.c', 'skew.c', 'tables.c', 'window.c'],
  'source': ['inputs.c', 'source.c'],
  'source/csv': ['ahead.c', 'csv.c', 'foreign.c', 'grammar.c', 'header.c', 'inflate.c', 'input.c',
    'order.c', 'reader.c', 'scan.c', 'shard.c', 'stream.c', 'table.c', 'titles.c', 'unpack.c'],
  'source/typed': ['array.c', 'arrow.c', 'coded.c', 'feed.c', 'spool.c', 'table.c'],
  'source/columnar': ['columnar.c', 'file.c', 'folder.c', 'opening.c', 'plan.c'],
  'sink/stage': ['place.c', 'stage.c', 'swap.c'],
  'sink': ['archive.c', 'columnar.c', 'csv.c', 'example.c', 'folder.c', 'format.c', 'jsonl.c',
    'lanes.c', 'libsvm.c', 'manifest.c', 'memory.c', 'npy.c', 'npz.c', 'pack.c', 'raw.c',
    'record.c', 'safetensors.c', 'slots.c', 'stream.c', 'tensors.c', 'tfrecord.c',
    'tfrecord_fields.c', 'zip.c'],
  'run': ['engine.c', 'load.c', 'pile.c', 'rejects.c', 'shuffle.c', 'strands.c', 'survey.c',
    'tables.c', 'transform.c', 'turns.c', 'worker.c'],
  'run/fit': ['coverage.c', 'fit.c', 'folder.c', 'job.c', 'matches.c', 'rewrite.c', 'state.c'],
  'task': ['batches.c', 'destination.c', 'fit.c', 'run.c', 'split.c', 'task.c', 'warnings.c'],
  'tool/common': ['decimal.c', 'draft.c', 'grid.c', 'layout.c'],
  'tool/check': ['append.c', 'baseline.c', 'chart.c', 'check.c', 'collisions.c', 'compare.c',
    'data.c', 'distribution.c', 'drift.c', 'gates.c', 'gatherer.c', 'meaning.c', 'report.c',
    'report_html.c', 'report_json.c', 'report_text.c', 'table.c', 'verdict.c', 'warnings.c'],
  'tool/describe': ['json.c', 'parse_spec.c', 'text.c'],
  'tool/explain': ['explain.c', 'find.c', 'outputs.c', 'values.c'],
  'tool/init': ['arff.c', 'baskets.c', 'guess.c', 'init.c', 'layout.c', 'lists.c', 'names.c',
    'quoting.c', 'reading.c', 'rehearse.c', 'rows.c', 'sample.c', 'syntax.c', 'typed.c',
    'write.c'],
  'tool/import': ['classes.c', 'features.c', 'import.c'],
  'tool/inspect': ['cursor.c', 'inspect.c', 'print.c', 'safetensors.c', 'stats.c', 'store.c',
    'verify.c', 'view.c'],
  'api': ['model.c', 'session.c', 'settings.c'],
  'cli': ['check.c', 'command.c', 'describe.c', 'explain.c', 'fit.c', 'help.c', 'import.c',
    'init.c', 'inspect.c', 'job.c', 'main.c', 'progress.c', 'run.c', 'settings.c', 'signals.c',
    'summary.c'],
}

# The doors each name the settings in their own way, so neither is a part of the core.
core_sources = []
api_sources = []
cli_sources = []
foreach folder, names : layers
  foreach name : names
    if folder == 'api'
      api_sources += files(folder / name)
    elif folder == 'cli'
      cli_sources += files(folder / name)
    else
      core_sources += files(folder / name)
    endif
  endforeach
endforeach

core_library = static_library('featcol-core', core_sources, dependencies: libraries)
core = declare_dependency(
  link_with: core_library,
  dependencies: libraries,
  include_directories: include_directories('.'),
)

# Only the command gets Arrow: in Python's process, it would clash with pyarrow's own.
parquet = dependency(
  'parquet',
  version: '>=23',
  method: 'pkg-config',
  include_type: 'system',
  required: get_option('arrow').disable_auto_if(get_option('wheel')),
)
arrow = []
arrow_folder = ''
if parquet.found()
  arrow_folder = parquet.get_variable(pkgconfig: 'libdir')
  arrow = declare_dependency(
    link_whole: static_library(
      'featcol-arrow',
      'arrow/read.cc',
      'arrow/write.cc',
      dependencies: parquet,
      override_options: ['cpp_std=c++20'],
    ),
    # Arrow may need a newer libstdc++ and libcrypto than the system's, which then lie beside it.
    # The older kind of rpath also holds for what libzip and the others load.
    link_args: ['-L' + arrow_folder, '-Wl,--disable-new-dtags'],
    dependencies: parquet,
  )
endif

# Only what it calls is taken from the core, so it needs none of the output formats' libraries.
libfeatcol = shared_library(
  'featcol',
  api_sources,
  dependencies: core,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'api/exports.map',
  link_depends: 'api/exports.map',
  soversion: 0,
  version: meson.project_version(),
  build_by_default: not get_option('wheel'),
  install: not get_option('wheel'),
)
if not get_option('wheel')
  install_headers('public/featcol.h')
  import('pkgconfig').generate(
    name: 'featcol',
    description: 'The features of a featcol spec, for one request at a time',
    libraries: ['-L${libdir}', '-lfeatcol'],
  )
endif
