"""Learns vectors from an encoded corpus. It needs only NumPy and Numba, and for a GPU torch and Triton."""
