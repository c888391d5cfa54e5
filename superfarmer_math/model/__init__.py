"""The rules as arrays, filled by calling `game/`. Every fast path stands on them."""
