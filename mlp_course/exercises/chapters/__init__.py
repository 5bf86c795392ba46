"""One module per chapter, which imports nothing but NumPy and the NumPy half.

Each lists its exercises in `EXERCISES`. A string there names a module of `with_torch`.
"""
