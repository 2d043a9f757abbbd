"""Groups of products that stand in for each other in an index. docs/groups.md has the method."""
