# Other builds list the targets too, without building them, so that clang-tidy finds their flags.
foreach target : [
  'archive', 'baseline', 'columns', 'csv', 'expr', 'import', 'init', 'npy', 'spec', 'state', 'time',
]
  executable(
    'fuzz_' + target,
    [target + '.c', 'fuzz.c'],
    dependencies: test_common,
    link_args: '-fsanitize=fuzzer',
    build_by_default: get_option('fuzz'),
    override_options: test_options,
  )
endforeach
