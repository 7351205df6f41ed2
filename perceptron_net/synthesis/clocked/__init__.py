"""Synthesis of clocked circuits: less state, and then the synthesiser on one step."""
