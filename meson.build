project(
  'featcol',
  ['c', 'cpp'],
  version: run_command(
    'sed', '-n', 's/^#define FEATCOL_VERSION "\\(.*\\)"$/\\1/p', 'src/public/featcol.h',
    check: true,
  ).stdout().strip(),
  meson_version: '>=0.61.2',
  default_options: ['c_std=c11', 'cpp_std=c++17', 'buildtype=release', 'warning_level=2'],
)

cc = meson.get_compiler('c')

add_project_arguments(
  '-D_GNU_SOURCE',
  # Fused multiply-adds would make results differ between machines.
  '-ffp-contract=off',
  # Nothing reads errno or the exception flags after arithmetic, and loops vectorise without them.
  '-fno-math-errno',
  '-fno-trapping-math',
  # The core goes into shared libraries too, whose functions nobody may replace.
  '-fno-semantic-interposition',
  '-Wconversion',
  '-Wformat=2',
  '-Wno-format-nonliteral',
  '-Wno-missing-field-initializers',
  '-Wshadow',
  '-Wvla',
  language: ['c', 'cpp'],
)
add_project_arguments('-Wmissing-prototypes', '-Wstrict-prototypes', language: 'c')

libcsv = cc.find_library('csv', has_headers: ['csv.h'])
libraries = [
  libcsv,
  cc.find_library('farmhash'),
  cc.find_library('m'),
  dependency('libcjson'),
  dependency('libisal'),
  dependency('libutf8proc'),
  dependency('libxxhash'),
  dependency('libzip'),
  dependency('libzstd'),
  dependency('threads'),
  dependency('zlib'),
]

# Under a sanitizer, a third of a short run goes to relocating its tables and to a second runtime.
# The tests start the program thousands of times.
program_link_arguments = []
if get_option('b_sanitize') != 'none'
  program_link_arguments = cc.get_supported_link_arguments('-no-pie', '-static-libubsan')
endif

subdir('src')
featcol = executable(
  'featcol',
  cli_sources,
  dependencies: [core, arrow],
  link_args: program_link_arguments,
  install: true,
  install_rpath: arrow_folder,
)

subdir('share')
if get_option('wheel')
  subdir('python')
  subdir_done()
endif

subdir('examples')
if get_option('tests')
  subdir('python')
  subdir('bench')
  subdir('tests')
endif
