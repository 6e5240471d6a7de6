"""Java and the other languages that Maven and Gradle build."""
