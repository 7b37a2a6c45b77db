"""The longer figures of each chapter, kept out of the lessons."""
