"""Give entries their anchors, choose one link target for each name, and make the links."""
