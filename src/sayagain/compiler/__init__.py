"""All that touches Numba. It compiles the kernels that live calls run as plain Python."""
