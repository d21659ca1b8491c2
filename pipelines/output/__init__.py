"""An annotated folder: its life, its reader and its exports."""
