"""The scripts that write docs/findings.md: `python -m analysis.findings [question ...]`.

Each module in `questions` answers one question, in words and numbers. The others are their tools.
"""
