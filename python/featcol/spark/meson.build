sources = [
  '__init__.py', '_executors.py', '_fit.py', '_frames.py', '_round.py', '_transform.py', 'driver.py',
]
if wheel
  python.install_sources(sources, subdir: 'featcol/spark')
else
  foreach name : sources
    configure_file(input: name, output: name, copy: true)
  endforeach
endif
