"""Tables that know no language."""
