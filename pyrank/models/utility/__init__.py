"""The latent-utility model."""
