"""The Finnish model: `recipe` joins the other modules."""
