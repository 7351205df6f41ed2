"""What a clocked circuit does in the long run: the states that it reaches, and where they end."""
