"""Games as a learner meets them, step by step. `gym/` and `pettingzoo.py` show them."""
