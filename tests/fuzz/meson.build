foreach target : ['csv', 'expr', 'npy', 'spec']
  executable(
    'fuzz_' + target,
    [target + '.c', 'fuzz.c'],
    dependencies: test_common,
    link_args: '-fsanitize=fuzzer',
    override_options: test_options,
  )
endforeach
