"""Texts on nothing in particular. What their vectors share is the encoder's own leaning."""

BACKGROUND = (
    "Tide tables. High water comes twice a day, and about fifty minutes later than the day before.",
    "Renewing a lease",
    "Sorting a list. The function returns a new list, and leaves the one that it was given alone.",
    "Why does my knee hurt after running?",
    "The siege of the town lasted until spring, when the duke's army ran out of grain.",
    "Blue enamel jug",
    "Quarterly results. Sales rose by four percent, and the board kept the dividend as it was.",
    "A second album, with nine songs, was recorded in a barn.",
    "Pruning roses. Cut each stem just above a bud that faces outwards.",
    "Prime number",
    "The goalkeeper saved two penalties, and the match ended in a draw.",
    "Our holiday. We took the night train south, and it rained for a week.",
    "Lentil stew. Soften an onion, add stock, and simmer for half an hour.",
    "How do I reset the printer?",
    "Copper conducts heat well, and turns green in damp air.",
    "The committee will vote on the new school budget in May.",
    "Kış lastiği. Hava yedi derecenin altına inince takmak gerekir.",
    "Dün akşam izlediğim film beklediğimden çok daha güzeldi.",
    "Der Zug nach Norden fährt heute von einem anderen Gleis.",
    "La exposición reúne cuarenta retratos del siglo pasado.",
)
