"""Print the CPU features that NumPy uses here, and that a narrower CPU would lack."""

import sys

import numpy as np

features = np.show_config("dicts")["SIMD Extensions"].get("found", [])
if sys.argv[1] == "avx2":
    features = [name for name in features if name.startswith(("AVX512", "X86_V4"))]
print(*features)
