"""Past releases of a project, as `configdoc history` finds and reads them."""
