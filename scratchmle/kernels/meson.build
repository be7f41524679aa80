# One source, compiled once for each instruction set; backend.py picks one at import.
# (-march=native would make a wheel that crashes on an older CPU.)
instruction_sets = {'portable': []}
if host_machine.cpu_family() == 'x86_64' and cc.get_argument_syntax() == 'gcc'
  instruction_sets += {
    'avx2': ['-mavx2', '-mfma'],
    'avx512': [
      '-mavx2', '-mfma', '-mavx512f', '-mavx512dq', '-mavx512vl', '-mavx512bw',
      '-mprefer-vector-width=512',
    ],
  }
endif

# These let the compiler turn `a if test else b` and sqrt into vector instructions,
# and fuse a·b + c. Unlike -ffast-math they keep NaN, infinity and the order of sums.
maths_flags = cc.get_supported_arguments(
  '-fno-trapping-math', '-fno-math-errno', '-ffp-contract=fast',
)

foreach name, flags : instruction_sets
  py.extension_module(
    '_' + name,
    'compiled.pyx',
    c_args: maths_flags + flags,
    cython_args: [
      '--module-name', 'scratchmle.kernels._' + name,
      '-X', 'boundscheck=' + get_option('boundscheck').to_string('True', 'False'),
    ],
    include_directories: '.',
    subdir: 'scratchmle/kernels',
    install: true,
  )
endforeach

# The kernel to read first. No fit runs it, so one build is enough.
py.extension_module(
  'plain_loop',
  'plain_loop.pyx',
  subdir: 'scratchmle/kernels',
  install: true,
)
