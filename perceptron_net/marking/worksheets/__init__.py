"""Tables of updates that are worked by hand: setting them, and marking them."""
