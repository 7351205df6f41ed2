"""What training makes: models, their kernels, files and circuits, and prediction."""
