"""The FuzzyLite Language, as fuzzylite 6 reads it."""
