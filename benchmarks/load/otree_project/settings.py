"""`whole` takes swaylab's steps to the discussion. `direct` starts there, in ready-made groups."""

SESSION_CONFIGS = [
    {"name": "whole", "app_sequence": ["entry", "trivia"], "lobby": True},
    {"name": "direct", "app_sequence": ["trivia"], "lobby": False},
]
SESSION_CONFIG_DEFAULTS = {
    "num_demo_participants": 4,
    "real_world_currency_per_point": 0.02,
    "participation_fee": 0,
    "earlier_picks": 0,
}
LANGUAGE_CODE = "en"
REAL_WORLD_CURRENCY_CODE = "USD"
ADMIN_USERNAME = "admin"
SECRET_KEY = "only for a benchmark on loopback"
