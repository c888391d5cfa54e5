"""What users of a release rely on. Each folder here was recorded from the commit that names it.

A recording is never edited. At a release, `python -m tests.release FOLDER` adds another.
"""
