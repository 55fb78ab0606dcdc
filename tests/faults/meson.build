# featcol with its allocations and writes wrapped, for tests/cli/test_fault_sweeps.py, and with
# renames of its own, for test_stage.py. Its arena allocates every piece apart, so that each can be
# made to fail.
wrapped = ['malloc', 'calloc', 'realloc', 'reallocarray', 'aligned_alloc']
wrapped += ['write', 'pwrite64', 'rename', 'renameat2', 'mkdir']
wrap_arguments = []
foreach name : wrapped
  wrap_arguments += '-Wl,--wrap=' + name
endforeach

executable(
  'featcol-faulty',
  ['faults.c', 'moves.c', '../../src/base/arena.c', cli_sources],
  c_args: '-DFC_ARENA_PIECES_APART',
  dependencies: core,
  link_args: wrap_arguments + program_link_arguments,
  override_options: test_options,
)

foreach check, arena : {'sweep': ['../../src/base/arena.c'], 'warm': []}
  library_check = executable(
    'library-' + check,
    ['faults.c', 'moves.c', 'library.c', '../common/request.c', api_sources, arena],
    c_args: '-DFC_ARENA_PIECES_APART',
    include_directories: include_directories('..'),
    dependencies: core,
    link_args: wrap_arguments,
    override_options: test_options,
  )
  test('library-' + check, library_check, args: check, timeout: 600)
endforeach
