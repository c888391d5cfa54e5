"""Why a solution is right: error bounds, almost-sure winning and the exact fraction."""
