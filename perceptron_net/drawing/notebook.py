"""How circuits, tables and training results show themselves in Jupyter."""
