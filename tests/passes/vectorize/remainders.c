long sums[900], terms[900];
int small_sums[900], small_terms[900];

// Each quotient of 64 bits is made alone, and multiplying them back takes several steps.
void wide(long factor) {
    for (int i = 0; i < 900; i++) sums[i] = (sums[i] + factor * terms[i]) % 10007; // missed vectorize: cost table
}

void narrow(int factor) {
    for (int i = 0; i < 900; i++) small_sums[i] = (small_sums[i] + factor * small_terms[i]) % 10007; // applied vectorize: lanes
}
