"""One parser for each layout. They follow a complete `TableSchema`, and guess nothing."""
