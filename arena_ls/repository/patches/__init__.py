"""Reading, making and applying patches. No other package does."""
