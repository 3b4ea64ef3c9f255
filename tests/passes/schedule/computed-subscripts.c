double planes[2][512][512];
int order[512];

void same_plane_throughout(void) {
    for (int t = 0; t < 20; t++) // missed schedule: touches 0.25 new cache lines
        for (int j = 0; j < 4; j++) planes[(t + 1) % 2][7][j] = planes[t % 2][7][j] + 1;
}

void another_row_each_time(void) {
    for (int t = 0; t < 20; t++) // missed schedule: touches 1.12 new cache lines
        for (int j = 0; j < 512; j++) planes[0][order[j]][j] = t;
}
