"""What the ranker knows about a candidate. Saved rankers depend on the order."""

# Each feature's weight in the ranker before any training; no link scores 0.
PRIOR_WEIGHTS = {
    "bias": -3.0,
    "is_whole": 2.0,  # the alias has just the mention's words
    "is_for_label": 3.0,  # a table gives the alias for this very label
    "is_for_other_label": -1.0,
    "is_name": 1.0,
    "is_weak": -0.7,
    "is_bare_abbreviation": -1.0,  # that no table vouches for
    "case_differs": -2.0,  # "all" against the alias "ALL"
    "log_uses": 0.5,
    "share_of_uses": 1.0,  # among the concepts with this alias
    "log_concept_uses": 0.1,  # of all the concept's aliases
    "log_routes": 0.2,  # how many of the concept's aliases were found
    "coverage": 4.0,  # of the mention's words, by their rarity
    "coverage_gap": -2.0,  # to the best candidate's
    "cosine": 6.0,  # of trigrams, where they found the alias
    "dropped_modifiers": 0.0,
    "dropped_others": -0.3,
    "dropped_head": -2.0,
    "dropped_unknown": -0.3,
    "added": -2.5,  # words of the alias that the mention lacks
    "added_rarity": -1.0,
    "varied": -0.7,
    "respelt": -0.3,  # for short words, more
    "is_scattered": -0.5,  # the kept words do not stand together
    "log_words": 0.0,
    "is_in_document": 1.5,  # another mention names the concept beyond doubt
    "cues_nearby": 1.5,
    "cues_in_document": 0.7,
}
COLUMN = {name: index for index, name in enumerate(PRIOR_WEIGHTS)}
