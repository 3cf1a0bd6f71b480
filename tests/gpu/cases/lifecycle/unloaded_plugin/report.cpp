extern int steps;

int reported() { return steps; }
