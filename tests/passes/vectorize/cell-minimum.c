int costs[500], others[500];

void from_another_array(int n) {
    for (int k = 0; k < n; k++) // applied vectorize: partial result
        if (others[k] < costs[499]) costs[499] = others[k];
}

void from_the_same_array(void) {
    for (int k = 0; k < 499; k++) // missed vectorize: a scalar in its place could
        if (costs[k] < costs[499]) costs[499] = costs[k];
}
