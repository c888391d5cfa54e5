"""One script for each question: its `QUESTION`, and the blocks of Markdown that `answer` it."""
