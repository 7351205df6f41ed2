"""Where everything in a figure goes. Lengths are in points, and y runs upward."""
