"""The Polish model: `recipe` joins the other modules."""
