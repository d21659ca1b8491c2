"""Every stored format, with its version. Imports nothing else of ours."""
