int a[] = {1, 2, 3};
int b[] = {1, 5, 3};
int longer[4] = {1, 2, 3};
int fewer[] = {1, 2};
int square[2][2] = {{1, 2}, {3, 4}};
int column[4][1] = {{1}, {2}, {3}, {4}};
