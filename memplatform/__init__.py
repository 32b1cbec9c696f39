import os

# Searches run side by side, and each multiplies little: numpy's own threads would only spin and take their cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
