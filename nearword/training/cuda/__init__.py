"""The back end for GPUs, and the proof that it works on one."""
