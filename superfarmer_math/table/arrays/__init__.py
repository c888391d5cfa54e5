"""Many tables at once. `steps.py` is the one turn that all of it plays."""
