"""How much each trait and fit counts in a vote. benchmarks/fit_memory.py fits them."""

Weights = dict[str, dict[str, float]]  # By the kind of voter

# The names of `decoding.recall.fits`.
FITS = ("similarity", "follows_one", "follows_two", "log_probability", "doubt", "already_used")
# A recurrent model's vectors are compared as they come.
RECURRENT: Weights = {
    "stored": {
        "base": -7.89,
        "log_age": -0.16,
        "log_rank": -0.06,
        "in_source": 0.49,
        "ends": -0.71,
        "corrected": 0.73,
        "similarity": 7.66,
        "follows_one": 2.01,
        "follows_two": 0.98,
        "log_probability": 0.2,
        "already_used": -0.21,
        "shared_of_ours": 0.9,
        "shared_of_theirs": 1.13,
        "closest_match": -0.91,
        "doubt": 2.17,
    },
    "copied": {
        "base": -8.0,
        "kept_before": 0.86,
        "like_code": 0.21,
        "like_a_name": 0.98,
        "log_pieces": 0.83,
        "follows_one": 4.42,
        "follows_two": 1.07,
        "log_probability": 0.2,
        "already_used": -1.1,
        "doubt": 2.78,
    },
}
# Any other network's are standardised first. Fitted with t5-small.
STANDARDISED: Weights = {
    "stored": {
        "base": -7.89,
        "log_age": -0.16,
        "log_rank": -0.06,
        "in_source": 0.49,
        "ends": -0.71,
        "corrected": 0.73,
        "similarity": 7.66,
        "follows_one": 2.01,
        "follows_two": 0.98,
        "log_probability": 0.2,
        "already_used": -0.21,
        "shared_of_ours": 0.9,
        "shared_of_theirs": 1.13,
        "closest_match": -0.91,
        "doubt": 2.17,
    },
    "copied": {
        "base": -8.0,
        "kept_before": 0.86,
        "like_code": 0.21,
        "like_a_name": 0.98,
        "log_pieces": 0.83,
        "follows_one": 4.42,
        "follows_two": 1.07,
        "log_probability": 0.2,
        "already_used": -1.1,
        "doubt": 2.78,
    },
}
