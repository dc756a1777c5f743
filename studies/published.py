"""Values published by Gordon and Truchon (2007). The events are those of the 2002 Olympics."""

TABLE_1 = {  # by η and θ
    (0.5, 1): (0.304, 0.228, 0.152),
    (1, 0): (0.167, 0.167, 0.167),
    (1, 0.5): (0.184, 0.159, 0.130),
    (1, 1): (0.200, 0.150, 0.100),
    (1, 2): (0.229, 0.129, 0.057),
}

FIGURE_2 = 1.0690, 0.2113, 0.4625  # α, β and γ for the pairs' free skate of 1994

TABLE_2 = {  # the mean and standard deviation of α, β and γ
    "men_short": [(0.7938, 0.08), (0.0143, 0.01), (0.2415, 0.15)],
    "men_free": [(0.7865, 0.16), (0.2244, 0.07), (0.3541, 0.22)],
    "ladies_short": [(0.7220, 0.10), (0.0244, 0.02), (0.2080, 0.13)],
    "ladies_free": [(0.8933, 0.14), (0.1001, 0.04), (0.7710, 0.22)],
    "pairs_short": [(1.1944, 0.15), (0.0826, 0.06), (0.2930, 0.18)],
    "pairs_free": [(1.4733, 0.18), (1.0254, 0.22), (1.0220, 0.43)],
}

TABLE_4 = {  # the ISU rank of each item, in the optimal order of the paper
    "men_short": [*range(1, 12), *range(13, 20), 21, 22, 24, 25, 26, 23, 27, 20, 28, 12],
    "men_free": [*range(1, 22), 23, 22, 24],
    "ladies_short": [*range(1, 9), 11, 9, 12, 13, 10, *range(14, 21), 22, 23, 24, 25, 21, 26, 27],
    "ladies_free": [*range(1, 9), 10, 11, 9, 13, 14, 12, *range(15, 24)],
    "pairs_short": [*range(1, 9), 10, 9, 11, 14, 15, 16, 13, 12, *range(17, 21)],
    "pairs_free": [*range(1, 21)],
}

TABLE_6 = {  # ISU-94, ISU-98, Kemeny and Borda, in percent
    "men_short": [-7.9, -8.4, -8.4, -4.0],
    "men_free": [17.1, -0.6, 10.3, 48.3],
    "ladies_short": [17.8, -4.9, -6.7, 5.5],
    "ladies_free": [77.1, 59.7, 59.7, 76.2],
    "pairs_short": [88.0, 88.0, 111.8, 94.3],
    "pairs_free": [-5.6, -5.6, -5.6, 7.7],
}
