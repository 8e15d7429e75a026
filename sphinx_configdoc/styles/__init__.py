"""The ways in which projects declare options. Each style makes drafts, and `facts` turns drafts into entries."""
