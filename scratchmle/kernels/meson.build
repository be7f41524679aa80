is_gcc_or_clang = cc.get_argument_syntax() == 'gcc'

# The kernels need IEEE arithmetic, whatever the user's CFLAGS and LDFLAGS say. These
# flags come later on the command line, so they win. machine.h checks the outcome.
ieee_flags = []
ieee_link_flags = []
if is_gcc_or_clang
  level = get_option('optimization')  # only another level cancels -Ofast
  ieee_flags += [level == 'plain' ? '-O3' : '-O' + level, '-fno-fast-math']
  ieee_flags += cc.get_supported_arguments('-fno-single-precision-constant')
  if host_machine.cpu_family() in ['x86', 'x86_64']
    ieee_flags += ['-msse2', '-mfpmath=sse']  # the x87 keeps 80 bits
  endif
  # Linked with fast maths, a module makes its whole process round tiny numbers to 0.
  ieee_link_flags += ieee_flags + '-fno-unsafe-math-optimizations'
  ieee_link_flags += cc.get_supported_arguments('-mno-daz-ftz')
endif

# These let the compiler turn `a if test else b` and sqrt into vector instructions,
# and fuse a·b + c. Unlike -ffast-math they keep NaN, infinity and the order of sums.
vector_flags = cc.get_supported_arguments(
  '-fno-trapping-math', '-fno-math-errno', '-ffp-contract=fast',
)

# One source, compiled once for each instruction set; backend.py picks one at import.
# (-march=native would make a wheel that crashes on an older CPU.)
instruction_sets = {'portable': []}
if host_machine.cpu_family() == 'x86_64' and is_gcc_or_clang
  if cc.get_id() == 'gcc' and host_machine.system() in ['windows', 'cygwin']
    # There GCC can save an AVX register to a misaligned address (GCC bug 54412).
    instruction_sets = {'portable': ['-mno-avx']}
  else
    vector_flags += '-DAVX_BUILDS'
    instruction_sets += {
      'avx2': ['-mavx2', '-mfma'],
      'avx512': [
        '-mavx2', '-mfma', '-mavx512f', '-mavx512dq', '-mavx512vl', '-mavx512bw',
        '-mprefer-vector-width=512',
      ],
    }
  endif
endif

foreach name, flags : instruction_sets
  py.extension_module(
    '_' + name,
    'compiled.pyx',
    c_args: ieee_flags + vector_flags + flags,
    link_args: ieee_link_flags,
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
  c_args: ieee_flags + instruction_sets['portable'],
  link_args: ieee_link_flags,
  subdir: 'scratchmle/kernels',
  install: true,
)
