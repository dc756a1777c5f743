"""The request handlers, with a module for each screen."""
