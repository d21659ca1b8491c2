"""From texts and readers' words to annotated rows. Knows no Beam and no storage."""
